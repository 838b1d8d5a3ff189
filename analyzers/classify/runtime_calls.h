// What a call of CUDA's, HIP's or another device's runtime does, by its name.
#pragma once

#include "model/events.h"

// Whether it starts a kernel or a graph, so that the trace must hold that work.
bool call_is_launch(const char *name);
// Whether it blocks the host until the device is done.
bool call_is_sync(const char *name);
// Whether it waits for all of a device's work; or for at least all of one stream's.
bool call_awaits_device(const char *name);
bool call_awaits_stream(const char *name);

bool call_is_graph_launch(const char *name);
bool call_begins_capture(const char *name);
bool call_ends_capture(const char *name);
// KIND_COUNT if it starts none.
Kind kind_of_work_started_by(const char *name);
