// Tells apart the ranks of a trace that was merged from several. An event's rank is its `args.rank` if all
// have one; else its process's, from a name "RANK N" or a pid that starts "[TPnn]".
#pragma once

#include "base/sort.h"
#include "parsers/builder/builder.h"

typedef struct {
  Vec(int64_t) ranks; // in rising order, which puts BLANK first. Fewer than two means that it is not merged.
  int64_t *thread_ranks;
  bool goes_by_args;
  Rows rows[TRACE_TABLE_COUNT];   // each table's, in order of rank
  size_t next[TRACE_TABLE_COUNT]; // the first of those that has not been taken
} RankSplit;

bool rank_split_start(RankSplit *split, const Trace *trace, Error *error);
// Copies one rank's events and threads to `part`, which has none. Take the ranks in their order.
void rank_split_take(RankSplit *split, TraceBuilder *builder, int64_t rank, Trace *part);
void rank_split_free(RankSplit *split);
