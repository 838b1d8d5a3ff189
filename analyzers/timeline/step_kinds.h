// Says what each step does, from the landmarks in it: its type, its batch and its tokens.
#pragma once

#include "analyzers/timeline/landmarks.h"
#include "analyzers/timeline/steps.h"

void describe_steps(const Landmarks *landmarks, Steps *steps);
