// The kernels only convert to and from bf16.
#pragma once

#include "workloads/engine/formulas.h"

struct __nv_bfloat16 {
  uint16_t bits;

  __nv_bfloat16() = default;
  explicit __nv_bfloat16(float value) : bits(float_to_bfloat(value)) {}
  explicit operator float() const {
    return bfloat_to_float(bits);
  }
};
