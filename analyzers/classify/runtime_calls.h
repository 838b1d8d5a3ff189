// What a call of CUDA's, HIP's or another device's runtime does, by its name.
#pragma once

#include <stdbool.h>

// Whether it starts a kernel or a graph, so that the trace must hold that work.
bool call_is_launch(const char *name);
// Whether it blocks the host until the device is done.
bool call_is_sync(const char *name);
