#include "tests/cuda/emulator/values.h"
#include "workloads/engine/cuda/kernels/kernel.cuh"

double value_at(const void *data, bool is_half, int64_t index) {
  return is_half ? get<__half>(data, index) : get<float>(data, index);
}

void set_value_at(void *data, bool is_half, int64_t index, double value) {
  (is_half ? put<__half> : put<float>)(data, index, (float)value);
}
