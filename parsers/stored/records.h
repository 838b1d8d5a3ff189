// One trace's facts and records in a summary file. `part` names the steps that they cover.
#pragma once

#include "model/summary.h"
#include "parsers/stored/stored_trace.h"

// The summary is of that one trace.
void store_records(StoredTrace *stored, const char *part, const Summary *summary);
// Adds the trace to an empty summary, with the records that its plan asks for.
Recall recall_records(const StoredTrace *stored, const char *part, Summary *summary, Error *error);
bool stored_has_records(const StoredTrace *stored, const char *part);
