// One plane. Its events point into tables of names that come after them, so it is read in two passes.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/protobuf/wire.h"

enum { PLANE_ID = 1, PLANE_NAME = 2 };

// The window is at the start of the plane, which ends at the offset `end`. `number` becomes its pid.
// Damage is noted, and fails nothing.
bool plane_read(Window *window, uint64_t end, int64_t number, TraceBuilder *builder, Error *error);
