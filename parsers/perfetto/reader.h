// Perfetto's protobuf, as PyTorch, rocprofv3 and Perfetto's own SDK write it.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool perfetto_recognizes(Slice head);
bool perfetto_read(Source *source, TraceBuilder *builder, Error *error);
