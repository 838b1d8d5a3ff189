// Compiles one function, in the subset of Python that docs/graphs.md describes, to a graph.
#pragma once

#include "base/error.h"
#include "model/graph.h"

// Without a `function_name`, takes the file's only function, or the only one under a `script` decorator.
// `graph` needs no initializing, and is all zeros after a failure, whose message starts "FILE:LINE:COLUMN: ".
bool script_compile(Slice source, const char *file_name, const char *function_name, Graph *graph,
                    Error *error);
