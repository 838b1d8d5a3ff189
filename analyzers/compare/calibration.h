// Measures how slow the machine was in each run, by the work that is the same in all of them.
#pragma once

#include "analyzers/compare/evidence.h"

// Sets the rows' shares and the slownesses. Leaves the second alone if too little work is shared.
void calibrate(Evidence *evidence);
