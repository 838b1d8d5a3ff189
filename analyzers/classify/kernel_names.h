// Short names of kernels for people, and what else a name gives away.
#pragma once

#include "model/table.h"

// Whether a product or convolution kernel's name says that it uses fp32 without the tensor cores.
bool kernel_is_plain_fp32(const char *name);
// Whether it says that it multiplies fp32 on the tensor cores.
bool kernel_is_tf32(const char *name);

// Fills a table's column of short names from its column of names. Different names get different short
// ones, and a name that is neither a C++ signature nor a long generated one stays as it is.
void fill_short_names(Table *table, size_t name_column, size_t short_column);
