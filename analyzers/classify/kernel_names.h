// Reading C++ kernel names: what kind of work, and a short name for people.
#pragma once

#include "model/events.h"
#include "model/table.h"

bool name_is_communication(const char *name);

// gemm, convolution, attention, elementwise, reduction, communication, copy or other. `op` may be NULL.
const char *kernel_class(const char *name, Kind kind, const char *op);

// Whether a product or convolution kernel's name says that it uses fp32 without the tensor cores.
bool kernel_is_plain_fp32(const char *name);

// Fills a table's column of short names from its column of names. Different names get different short
// ones, and a name that is no C++ signature stays as it is.
void fill_short_names(Table *table, size_t name_column, size_t short_column);
