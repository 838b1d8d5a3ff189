// The few things in a run that are worth acting on, in plain words, each with what its fix would gain.
#pragma once

#include "analyzers/replay/forecast.h"
#include "model/diagnosis.h"

// Fills `diagnosis->findings`: a headline, a row for each finding, and notes on the checks that could not
// run. `path_by_rank` is the table of `path --by rank`.
void draw_findings(Diagnosis *diagnosis, const Summary *summary, const Forecast *forecast,
                   const Table *path_by_rank);
