// PyTorch's metadata, as JSON: the members of a trace's outer object, other than its events.
#pragma once

#include "model/trace.h"

// Whether profilers write this key there.
bool metadata_is_known(Slice key);
// Takes what the trace needs from a member. False if it needed the value and could not read it.
bool metadata_apply(Trace *trace, Slice key, Slice value);
