// rocprofv3's own JSON, which is not Chrome's. Each process in it is a trace.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool rocprof_json_recognizes(Slice head);
bool rocprof_json_read(Source *source, TraceBuilder *builder, Error *error);
