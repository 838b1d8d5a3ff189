// Finds the iterations of a loop that has an optimizer or a data loader.
#pragma once

#include "analyzers/timeline/steps/cores.h"

// An update ends a training step. Evaluation between those is set apart.
void find_iterations_by_updates(const Landmarks *landmarks, Cores *cores);
// A fetch that model ops follow starts a step.
void find_iterations_by_fetches(const Landmarks *landmarks, Cores *cores);
