#pragma once

#include "model/table.h"

// The rows of `ranks`: bars for a few; for many, a column for each and bars for those that others wait for.
// `straggler` is a rank, or BLANK.
void add_rank_chart(Buffer *out, const Table *ranks, int64_t straggler);
