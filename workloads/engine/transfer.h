// Moves values between tensors and the host's memory.
#pragma once

#include "workloads/engine/tensor.h"

// The tensor is contiguous, and the values are of its dtype.
void tensor_write(Tensor *tensor, const void *values);
Tensor *tensor_from_host(Engine *engine, Dtype dtype, Shape shape, const void *values);
// Any tensor's values as floats, in order. The caller frees them.
float *tensor_floats(Tensor *tensor);
float tensor_item(Tensor *tensor);
