// Groups traces into runs: the ranks of one job, and the profiler cycles of one process, are one run.
#pragma once

#include "analyzers/timeline/timeline.h"

// What tells a trace's run.
typedef struct {
  int64_t rank, world_size; // or BLANK
  Range steps;              // their numbers; both BLANK unless they go on counting from cycle to cycle
  Range time;
  uint32_t pid, host; // hashes; the second is 0 if the host is unknown
} RunClues;

RunClues run_clues_of(Timeline *timeline);

typedef struct {
  RunClues first; // of its first trace
  uint32_t folder;
} Run;

typedef struct {
  Vec(Range) cycles; // the steps of each
  uint32_t run;
} Process;

// All zeros is none.
typedef struct {
  Vec(Run) list;
  Vec(uint32_t) run_of_subfolder;
  Pool members; // of a run and a rank in it
  Pool ranks;
  Vec(uint32_t) first_without; // for each of `ranks`: all runs before this one have it
  Pool process_index;
  Vec(Process) processes;
} Runs;

// The run of the next trace, counted from 0. `folder` numbers where it lies. `subfolder` is Input.subfolder:
// all traces in one subfolder are of one run.
size_t runs_assign(Runs *runs, const RunClues *clues, uint32_t folder, size_t subfolder);
void runs_free(Runs *runs);
