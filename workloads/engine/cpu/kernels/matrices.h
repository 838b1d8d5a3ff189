// Tensors as the multiplier's matrices.
#pragma once

#include "workloads/engine/cpu/kernels/values.h"

// The last two axes, from an offset on.
static inline Matrix matrix_at(const Tensor *tensor, int64_t offset) {
  return (Matrix){element_at(tensor, offset), tensor->dtype, stride_of(tensor, -2), stride_of(tensor, -1)};
}
