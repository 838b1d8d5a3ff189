// A history as SVG: a panel for each series, with a dot for each baseline and a line for the lasting level.
#pragma once

#include "render/output.h"

// `points` has the columns of model/history.h.
void write_history_chart(Output *output, const Table *points);
