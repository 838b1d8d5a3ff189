// Remarks that go with a result, each kept once. All zeros is none.
#pragma once

#include "base/pool.h"

typedef Pool Notes;

void notes_add(Notes *notes, const char *format, ...) PRINTF_LIKE(2);
void notes_add_all(Notes *notes, const Notes *more);
