// Finds a model's passes in a loop with no loader and no optimizer, by the period of its ops. Layers repeat
// too, so the period must be exact, weights included, and must not look like a layer's.
#pragma once

#include "analyzers/timeline/steps/cores.h"

// Adds a core for each pass. False, adding none, if the range does not plainly hold several.
bool find_passes(const Landmarks *landmarks, LandmarkRange range, Cores *cores);
