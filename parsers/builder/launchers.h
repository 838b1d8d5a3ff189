// A profiler that knows nothing of ranks may still record the environment, where the job's launcher left
// them.
#pragma once

#include "base/number.h"
#include "base/text.h"

enum { LAUNCHER_COUNT = 4 };

typedef struct {
  int64_t rank, world_size; // or BLANK
} Placement;

// What each launcher's variables have said. All zeros is nothing.
typedef struct {
  struct {
    int64_t rank, world_size;
    bool has_rank;
  } launchers[LAUNCHER_COUNT];
} Environment;

void environment_add(Environment *environment, Slice name, Slice value);
// That of the innermost launcher that started more than one process.
Placement environment_placement(const Environment *environment);
