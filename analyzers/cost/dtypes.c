#include "analyzers/cost/dtypes.h"

#include "base/text.h"

#include <math.h>

typedef struct {
  const char *names;
  double size;
  Precision precision;
} Dtype;

// The first with a name that is part of the dtype's wins.
static const Dtype DTYPES[] = {
    {"complex<double>|complexdouble", 16, PRECISION_OTHER},
    {"complex<float>|complexfloat|double", 8, PRECISION_OTHER},
    {"complex", 4, PRECISION_OTHER},
    {"bfloat16", 2, PRECISION_BF16},
    {"half|float16", 2, PRECISION_FP16},
    {"float8", 1, PRECISION_FP8},
    {"float4", 1, PRECISION_FP4}, // an element packs two values
    {"long|int64", 8, PRECISION_FP32},
    {"short|int16", 2, PRECISION_FP32},
    {"int8|char|byte", 1, PRECISION_INT8},
    {"bool", 1, PRECISION_FP32},
    {"float|int", 4, PRECISION_FP32},
};

static Dtype find_dtype(const char *name) {
  for (size_t i = 0; name && i < COUNT_OF(DTYPES); i++)
    if (contains_any(name, DTYPES[i].names))
      return DTYPES[i];
  return (Dtype){"", NAN, PRECISION_OTHER};
}

double dtype_size(const char *dtype) {
  return find_dtype(dtype).size;
}

double dtype_size_of_number(double number) {
  static const struct {
    double number;
    const char *name;
  } RESULTS[] = {{3, "int"},
                 {5, "half"},
                 {6, "float"},
                 {7, "double"},
                 {15, "bfloat16"},
                 {23, "float8_e5m2"},
                 {24, "float8_e4m3fn"},
                 {25, "float8_e5m2fnuz"},
                 {26, "float8_e4m3fnuz"}};
  for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
    if (RESULTS[i].number == number)
      return dtype_size(RESULTS[i].name);
  return NAN;
}

Precision dtype_precision(const char *dtype) {
  return find_dtype(dtype).precision;
}
