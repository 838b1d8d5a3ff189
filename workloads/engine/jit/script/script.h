// Compiles a function or a module, in the subset of Python that docs/graphs.md describes, to one graph.
#pragma once

#include "base/error.h"
#include "model/graph.h"

// `function_name` is a function, a class (for its forward) or CLASS.METHOD. With NULL, it takes the file's
// only function, or the only one under a `script` decorator, or its only class that has a forward. A method's
// graph takes %self, and its weights are prim::GetAttr nodes with shapes. `graph` needs no initializing, and
// is all zeros after a failure, whose message starts "FILE:LINE:COLUMN: ".
bool script_compile(Slice source, const char *file_name, const char *function_name, Graph *graph,
                    Error *error);
// Also appends the name of the function or method that it took.
bool script_compile_named(Slice source, const char *file_name, const char *function_name, Graph *graph,
                          Buffer *name, Error *error);
