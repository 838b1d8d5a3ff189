// The few things in an Overview's tables that are worth acting on, in plain words.
#pragma once

#include "model/overview.h"

// Fills `overview->findings`: a headline, and a row for each finding.
void draw_findings(Overview *overview);
