// Tells a run's traces from others in its folder, whether those were there before or are being written now.
#pragma once

#include "bench/runs.h"

// The paths of the traces in a folder, which need not exist. The caller frees the pool.
Pool traces_in(const char *folder);
// Those of `all` that these processes wrote. An id can be used again, so the `earlier` ones never count.
// The caller frees the list, which borrows its text from `all`.
Strings traces_written_by(const Processes *processes, const Pool *all, const Pool *earlier);
