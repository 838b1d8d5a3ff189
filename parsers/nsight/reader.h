// Nsight Systems' SQLite export. Each process with device work becomes a trace of its own.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

// Whether an SQLite file is one.
bool nsight_confirms(Source *source);
bool nsight_read(Source *source, TraceBuilder *builder, Error *error);
