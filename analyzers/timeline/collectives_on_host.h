// The collectives that threads of the host carry out, as gloo's do, and the time that the program waits for
// them.
#pragma once

#include "analyzers/timeline/windows.h"
#include "base/sort.h"

typedef Vec(Window) WindowList;

// Rows of `Trace.host`, by start. The caller frees them.
Rows host_collectives(const Trace *trace);

// When the program is blocked on those, in order of time and without overlap. The caller frees the list.
WindowList host_collective_waits(const Trace *trace);
// How much of `window` the list covers. `next` is a place in it, for windows that come in order; start it at
// 0.
int64_t windows_time_within(const WindowList *list, Window window, size_t *next);
