// The report's tree of modules.
#pragma once

#include "model/table.h"

// Splits the rows of `stacks --by module` into forward and backward time. Without any, it stays empty.
void tabulate_modules(const Table *stacks, Table *table);
