// Files that no reader knows, and what to tell their user.
#pragma once

#include "base/error.h"

// Each returns false, with what it is and what to do, if the first bytes are of such a file.
bool refuse_binary(Slice head, Error *error);
bool refuse_other_json(Slice head, Error *error);
// The tables that other profilers make of their traces.
bool refuse_other_sums(Slice head, Error *error);
