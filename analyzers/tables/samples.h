// The timelines that the report draws.
#pragma once

#include "model/sample.h"
#include "model/summary.h"

// Adds the typical step of each trace whose spans the summary has kept.
void add_samples(const Summary *summary, SampledSteps *samples);
