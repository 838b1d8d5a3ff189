// Why a trace may not bear a finding out: it lacks events, or it is not of the work itself.
#pragma once

#include "analyzers/findings/rules.h"

// Whether so many kernels are lost that no finding about time holds. If so, it fills in one that says so.
bool find_lost_kernels(const Evidence *evidence, Finding *finding);

// Whether a finding with the doubt's fix must be withheld. If so, `doubt` gets the reason as its evidence. It
// gets a title and advice too, if what the finding would have explained needs explaining.
bool find_doubt(const Evidence *evidence, Finding *doubt);
