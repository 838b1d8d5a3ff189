// Who gets what an input holds, on any thread. Each trace or set of tables is freed once it has been taken.
#pragma once

#include "model/trace.h"
#include "parsers/summary/raw_table.h"

struct StoredTrace;

typedef struct {
  const TraceNeeds *needs;
  unsigned threads;
  bool (*take_trace)(void *context, Trace *trace, Error *error);
  bool (*take_raw_tables)(void *context, RawTables *raw_tables, Error *error); // printed tables and CSVs
  void *context;
  bool (*take_stored)(void *context, const struct StoredTrace *stored,
                      Error *error); // of a summary; may be NULL
} Recipient;
