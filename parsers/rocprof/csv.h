// rocprofv3's CSVs of kernels, copies, calls and markers. One process's files are fed to one builder in turn.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool rocprof_csv_recognizes(Slice head);
bool rocprof_csv_read(Source *source, TraceBuilder *builder, Error *error);
