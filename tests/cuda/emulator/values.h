// Reads and writes the device's values from C.
#pragma once

#include "workloads/engine/dtype.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

double value_at(const void *data, Dtype dtype, int64_t index);
void set_value_at(void *data, Dtype dtype, int64_t index, double value);

#ifdef __cplusplus
}
#endif
