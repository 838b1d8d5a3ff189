#pragma once

#include "base/error.h"

#include <jansson.h>

// A small JSON document that a person wrote, such as settings or budgets. A new reference, or NULL.
json_t *json_file_read(const char *path, Error *error);
