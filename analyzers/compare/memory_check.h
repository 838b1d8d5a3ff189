// Whether one type of step needs more memory at its peak.
#pragma once

#include "analyzers/compare/checks.h"

bool check_memory(const Judge *judge, Verdict *verdict, Error *error);
