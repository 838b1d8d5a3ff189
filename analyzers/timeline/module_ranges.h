// Spans that stand for a model's modules, and know them by their real names.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  Slice path;  // such as "layers.3.mlp.up"; the class for a model's root
  Slice class; // empty if unknown
} ModuleName;

// Reads the names of Lightning's ranges, those of tracecsv.profile, and those of FSDP's hooks.
bool module_name_parse(const char *name, ModuleName *module);

// A table that is sorted for nesting, with names that module_name_parse reads. The caller frees it.
Events find_module_ranges(const Trace *trace);
