// What the name of a dtype says, as traces spell it: float, c10::BFloat16, Half, long int.
#pragma once

// The units of a GPU that do the arithmetic.
typedef enum {
  PRECISION_FP32, // and whole numbers, which run at about that rate
  PRECISION_TF32, // only a kernel's name tells it from fp32
  PRECISION_FP16,
  PRECISION_BF16,
  PRECISION_FP8,
  PRECISION_INT8,
  PRECISION_FP4,
  PRECISION_OTHER, // has no built-in peak
  PRECISION_COUNT
} Precision;

// The bytes in one element, or NaN.
double dtype_size(const char *dtype);
// The same for the number by which PyTorch passes a dtype to an op.
double dtype_size_of_number(double number);
// `dtype` may be NULL.
Precision dtype_precision(const char *dtype);
