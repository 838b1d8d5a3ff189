#include "tests/cuda/emulator/values.h"
#include "workloads/engine/cuda/kernels/kernel.cuh"

double value_at(const void *data, Dtype dtype, int64_t index) {
  return FOR_DTYPE(get, dtype)(data, index);
}

void set_value_at(void *data, Dtype dtype, int64_t index, double value) {
  FOR_DTYPE(put, dtype)(data, index, (float)value);
}
