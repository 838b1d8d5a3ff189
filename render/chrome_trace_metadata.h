// What a Chrome trace says of its job and its hardware.
#pragma once

#include "model/excerpt.h"

// Appends the opening brace and those members, each with a comma after it.
void add_trace_metadata(Buffer *out, const Excerpt *excerpt, int64_t base_time);
