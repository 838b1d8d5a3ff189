// Tells Chrome's JSON from logs and other text, by its first bytes.
#pragma once

#include "base/text.h"

// Whether it starts as one JSON object or array, of whatever kind.
bool json_recognizes(Slice head);
// Whether that also has a trace's keys.
bool chrome_recognizes(Slice head);
