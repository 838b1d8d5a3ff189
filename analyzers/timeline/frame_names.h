// What the name of a Python frame says.
#pragma once

#include "base/text.h"

#define MODULE_PREFIX "nn.Module: "

// Whether a frame such as "train.py(12): step" is in the user's own code, not Python's or a library's.
bool frame_is_users(const char *name);
// Replaces `out` with the name as stacks show it: no address, and no `;`, which joins frames.
const char *frame_clean_name(Slice name, bool drops_line_number, Buffer *out);
