#pragma once

#include "model/table.h"

// The table of modules as a tree that folds. The smallest are left out until it fits, and it says so.
void add_module_tree(Buffer *out, const Table *modules, size_t most_bytes);
