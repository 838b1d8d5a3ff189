// What only Linux can be asked for. On other systems the hints do nothing.
#pragma once

#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

// For a block from malloc, of at least one huge page.
void system_use_huge_pages(void *block, size_t bytes);
void system_tune_allocator(void);
void system_set_pipe_size(int descriptor, int bytes);
// Those that this process may run on.
size_t system_processor_count(void);
