// Steps that the trace's own spans stand for.
#pragma once

#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/steps/landmarks.h"

// Each adds the steps that it finds to an empty list.

// ProfilerStep#N, or the spans that the user's pattern matches, just as they are.
void find_marked_steps(Timeline *timeline, Steps *steps);
// Whole iterations, from one match of the user's pattern to the next. Python frames match if no span does.
void find_named_steps(Timeline *timeline, Steps *steps);
void find_server_steps(const Landmarks *landmarks, Steps *steps);
