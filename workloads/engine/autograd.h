// Reverse-mode differentiation, which unwinds the tape.
#pragma once

#include "workloads/engine/tensor.h"

// Adds the gradient of a scalar to `grad` of each tensor that it was computed from, and empties the tape.
void backward(Tensor *loss);
