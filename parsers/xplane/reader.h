// The .xplane.pb of JAX and TensorFlow: a plane for the host and for each device, with a line for each
// thread.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool xplane_recognizes(Slice head);
bool xplane_read(Source *source, TraceBuilder *builder, Error *error);
