// Matrix products, by cuBLASLt. They add up in fp32, and never use TF32.
#pragma once

#include "workloads/engine/cuda/gpu.h"

bool products_load(Error *error);
void products_open(Gpu *gpu);
void products_close(Gpu *gpu);
void products_multiply(Backend *self, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias,
                       bool relu);
