// Reads and writes the device's floats and halves from C.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

double value_at(const void *data, bool is_half, int64_t index);
void set_value_at(void *data, bool is_half, int64_t index, double value);

#ifdef __cplusplus
}
#endif
