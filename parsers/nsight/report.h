// A .nsys-rep, whose layout is NVIDIA's own. Their nsys exports it, if it is on the PATH.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool nsight_report_recognizes(Slice head);
bool nsight_report_read(Source *source, TraceBuilder *builder, Error *error);
