// Arithmetic and comparisons on plain numbers, as Python does them.
#pragma once

#include "workloads/engine/dispatch.h"

// False if the kind is no such op, an argument is no number, or the result would be an error in Python.
bool evaluate_scalars(const char *kind, const Argument *args, size_t count, Argument *result);
// Why arithmetic on numbers has no result, such as a division by zero; NULL for anything else.
const char *scalar_fault(const char *kind, const Argument *args, size_t count);
