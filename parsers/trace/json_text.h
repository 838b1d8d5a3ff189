// A JSON value as text for people.
#pragma once

#include "base/text.h"
#include "model/oddity.h"

// Appends a string's contents as valid UTF-8, or any other value as Python prints it: "[[1, 2], []]".
// Returns what had to be repaired, or ODDITY_COUNT.
Oddity json_value_text(Slice value, Buffer *out);
