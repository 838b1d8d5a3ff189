// The threads that share a kernel's work.
//
// A task is cut into parts. The caller does the first and offers each other one to a helper, then takes back
// those that no helper has begun. So a helper that is asleep, or has lost its core to another process, or
// could not be started at all, costs nothing but its help. An OpenMP team would wait for it at the end of
// each op.
#pragma once

#include <stdint.h>

typedef struct Team Team;

// One part of a range. No two that run at once have the same number, so that can choose a part's scratch
// memory.
typedef struct {
  int64_t begin, end;
  int number;
} Share;

typedef void Task(const void *context, Share share);

// `threads` counts the caller's.
Team *team_new(int threads);
void team_free(Team *team);
// Runs the task over [0, count) in `parts` equal parts, which must be no more than the threads, and waits for
// all.
void team_run(Team *team, int parts, int64_t count, Task *task, const void *context);
