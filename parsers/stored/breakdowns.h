// One trace's breakdowns in a summary file. `part` names the steps that they cover.
#pragma once

#include "model/breakdown.h"
#include "parsers/stored/stored_trace.h"

// What a file keeps of a grouping: not the dimensions that are the same throughout a trace.
Grouping grouping_to_store(Grouping grouping);
// Replaces `out` with a name that equal groupings share.
const char *stored_grouping_name(const char *part, const Grouping *grouping, Buffer *out);

// `refusal` is why the trace could not give the breakdown, or NULL.
void store_breakdown(StoredTrace *stored, const char *part, const Breakdown *breakdown, const char *refusal);

// Fills an empty breakdown as its grouping would from the trace itself, which has this rank.
Recall recall_breakdown(const StoredTrace *stored, const char *part, int64_t rank, Breakdown *breakdown,
                        Error *error);
