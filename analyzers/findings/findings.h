// The few things in a Diagnosis's tables that are worth acting on, in plain words.
#pragma once

#include "model/diagnosis.h"

// Fills `diagnosis->findings`: a headline, and a row for each finding.
void draw_findings(Diagnosis *diagnosis);
