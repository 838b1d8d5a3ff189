// Reads and writes values of any dtype as floats.
#pragma once

#include "workloads/engine/cpu/kernels/kernels.h"
#include "workloads/engine/formulas.h"

static inline float half_to_float(uint16_t half) {
  int exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
  float size = exponent == 0x1F ? (fraction ? NAN : INFINITY)
               : exponent       ? ldexpf((float)(0x400 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
  return half >> 15 ? -size : size;
}

static inline uint16_t float_to_half(float value) {
  int exponent, sign = signbit(value) ? 0x8000 : 0;
  if (!(fabsf(value) < 65520))
    return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
  frexpf(fmaxf(fabsf(value), 0x1p-14F), &exponent);
  // A fraction that rounds up to the next power of two carries into the exponent by itself.
  return (uint16_t)(sign | (((exponent + 13) << 10) + (int)rintf(ldexpf(fabsf(value), 11 - exponent))));
}

static inline void *element_at(const Tensor *tensor, int64_t offset) {
  return (char *)tensor->data + offset * (int64_t)dtype_bytes(tensor->dtype);
}

ALWAYS_INLINE float load_value(const void *data, Dtype dtype, int64_t index) {
  return dtype == FLOAT32    ? ((const float *)data)[index]
         : dtype == BFLOAT16 ? bfloat_to_float(((const uint16_t *)data)[index])
         : dtype == FLOAT16  ? half_to_float(((const uint16_t *)data)[index])
                             : (float)((const int32_t *)data)[index];
}

ALWAYS_INLINE void store_value(void *data, Dtype dtype, int64_t index, float value) {
  if (dtype == FLOAT32)
    ((float *)data)[index] = value;
  else if (dtype == INT32)
    ((int32_t *)data)[index] = fabsf(value) < 0x1p31F ? (int32_t)value : 0;
  else
    ((uint16_t *)data)[index] = dtype == BFLOAT16 ? float_to_bfloat(value) : float_to_half(value);
}

// `count` values of a tensor: where they lie, if they can be used as they are, else in `spare`.
static inline const float *load_run(const Tensor *tensor, int64_t offset, int64_t stride, int64_t count,
                                    float *spare) {
  const void *data = element_at(tensor, offset);
  if (stride == 1 && tensor->dtype == FLOAT32)
    return data;
  if (stride == 1 && tensor->dtype == BFLOAT16) {
    VECTORIZED
    for (int64_t i = 0; i < count; i++)
      spare[i] = load_value(data, BFLOAT16, i);
    return spare;
  }
  for (int64_t i = 0; i < count; i++)
    spare[i] = load_value(data, tensor->dtype, i * stride);
  return spare;
}

// Where to work out values that are bound for a tensor: in their place if they can be, else in `spare`.
static inline float *room_for_run(const Tensor *tensor, int64_t offset, int64_t stride, float *spare) {
  return stride == 1 && tensor->dtype == FLOAT32 ? floats(tensor) + offset : spare;
}

// Does nothing if the values are in their place already.
static inline void store_run(const Tensor *tensor, int64_t offset, int64_t stride, int64_t count,
                             const float *values) {
  void *data = element_at(tensor, offset);
  if (stride == 1 && tensor->dtype == BFLOAT16) {
    VECTORIZED
    for (int64_t i = 0; i < count; i++)
      store_value(data, BFLOAT16, i, values[i]);
    return;
  }
  for (int64_t i = 0; i < count && data != values; i++)
    store_value(data, tensor->dtype, i * stride, values[i]);
}
