// Says what each step does, from the landmarks in it: its type, its batch and its tokens.
#pragma once

#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/steps/landmarks.h"

void describe_steps(const Landmarks *landmarks, Steps *steps);
