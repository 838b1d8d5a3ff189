// Turns the rows of one process of an export into events, named as PyTorch's profiler names them.
#pragma once

#include "parsers/nsight/tables.h"

// Frees those rows as it goes. Correlation ids count within a process, so one that shares a trace with
// another's device work must not keep its own.
bool process_add_events(ExportRows *rows, int64_t process, bool keeps_ids, TraceBuilder *builder,
                        Error *error);
