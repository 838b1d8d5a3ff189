// What a tensor can hold. Device code includes this too.
#pragma once

#include <stddef.h>

typedef enum { FLOAT32, FLOAT16, INT32, DTYPE_COUNT } Dtype;

enum { MAX_RANK = 6 };

static inline size_t dtype_bytes(Dtype dtype) {
  return dtype == FLOAT16 ? 2 : 4;
}
