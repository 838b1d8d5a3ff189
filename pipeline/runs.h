// Groups traces into runs: the ranks of one job, and the profiler cycles of one process, are one run.
#pragma once

#include "analyzers/timeline/timeline.h"

// What tells a trace's run.
typedef struct {
  int64_t rank, first_step, last_step;
  Buffer process; // the caller frees it
} RunClues;

RunClues run_clues_of(Timeline *timeline);

typedef struct {
  int64_t last_step;
  size_t run;
} Process;

// All zeros is none.
typedef struct {
  size_t count;
  Pool runs; // of a folder and a place among the runs in it
  Pool ranks;
  Vec(size_t) processes_of_rank;
  Pool process_index;
  Vec(Process) processes;
} Runs;

// The run of the next trace, counted from 0. `subfolder` numbers the subfolder that it is in, which is a run,
// or is 0 for a file that was named or lay in a named folder.
size_t runs_assign(Runs *runs, const RunClues *clues, size_t subfolder);
void runs_free(Runs *runs);
