// A machine may have unlike GPUs, such as one for its display. Peaks and comparisons go by the one that
// worked.
#pragma once

#include "model/trace.h"

// Sets the trace's device to that of `trace->devices` with the most work. Of equals, the first counts.
void choose_main_device(Trace *trace);
