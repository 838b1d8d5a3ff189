// The last stage of building a trace: what can be decided only once all its events are known.
#pragma once

#include "parsers/builder/builder.h"

// Completes the trace, gives it to the recipient, and starts the next. The table of readers calls this at the
// end of an input, so a reader does only between the traces of one input.
bool builder_hand_over(TraceBuilder *builder, Error *error);
