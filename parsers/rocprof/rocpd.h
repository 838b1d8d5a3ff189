// rocprofv3's SQLite database. Each process in it has its own tables, and is a trace.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

// Whether an SQLite file is one.
bool rocpd_confirms(Source *source);
bool rocpd_read(Source *source, TraceBuilder *builder, Error *error);
