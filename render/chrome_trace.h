// Chrome's trace format in PyTorch's dialect, which Perfetto's viewer and tracecsv both read.
#pragma once

#include "model/excerpt.h"
#include "render/output.h"

// With several traces, each pid starts with its rank, as in "[RANK 3] 4711".
void write_chrome_trace(Output *output, const Excerpt *excerpt);
