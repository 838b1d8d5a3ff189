// A JSON value as text for people, or as a number.
#pragma once

#include "base/text.h"
#include "model/defect.h"

// Appends a string's contents as valid UTF-8, or any other value as Python prints it: "[[1, 2], []]".
// Returns what had to be repaired, or DEFECT_COUNT.
Defect json_value_text(Slice value, Buffer *out);
// A number, quoted or not, or BLANK. Ids and addresses use all 64 bits, so those above INT64_MAX wrap.
int64_t json_value_integer(Slice value);
