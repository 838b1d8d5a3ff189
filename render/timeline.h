// The timelines of typical steps, as markup that web/timeline.js draws.
#pragma once

#include "model/diagnosis.h"

// The first takes under 700 kB. The others get a tab each while they fit.
void add_timelines(Buffer *out, const Diagnosis *diagnosis, size_t most_bytes);
