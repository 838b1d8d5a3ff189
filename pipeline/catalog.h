// What a summary file must hold. The commands say so themselves: each is rehearsed up to the point where it
// would read, so a change to what a command counts needs no change here.
#pragma once

#include "pipeline/consumer.h"
#include "pipeline/request.h"

// One way to go through a trace, and all that is counted in it.
typedef struct {
  bool only_marked_steps, steady_steps_only, ignores_line_numbers, keeps_types_apart;
  Vec(Grouping) groupings;
  unsigned records; // RECORD_BITs
} Scope;

typedef Vec(Scope) Scopes;

// All zeros is empty.
typedef struct {
  Scopes with_python, without_python; // line numbers make no difference to the second
  TraceNeeds needs;
} Catalog;

// The usual questions, and those that the request's --by and --columns add. Free it even if this fails.
bool catalog_init(Catalog *catalog, const Request *request, Error *error);
void catalog_free(Catalog *catalog);
