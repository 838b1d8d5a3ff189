// Several views of the same timings, from one reading of the traces.
#pragma once

#include "pipeline/pipeline.h"

// Each request has its own query and rows, and gets its own result. The first names the traces, and its
// result gets what there is to say about them. Free all the results even if this fails.
bool answer_timings_views(const Request *requests, Result *results, size_t count, Error *error);
// Fails if the request names a key or a column that timings lack. It reads nothing.
bool check_timings_view(const Request *request, Error *error);
