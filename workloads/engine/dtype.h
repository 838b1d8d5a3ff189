// What a tensor can hold. Device code includes this too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { FLOAT32, FLOAT16, BFLOAT16, INT32, DTYPE_COUNT } Dtype;

enum { MAX_RANK = 6 };

static inline bool is_narrow(Dtype dtype) {
  return dtype == FLOAT16 || dtype == BFLOAT16;
}

static inline size_t dtype_bytes(Dtype dtype) {
  return is_narrow(dtype) ? 2 : 4;
}

static inline const char *dtype_name(Dtype dtype) {
  static const char *const NAMES[DTYPE_COUNT] = {"fp32", "fp16", "bf16", "int32"};
  return NAMES[dtype];
}
