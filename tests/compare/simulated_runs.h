// Seeded runs of a made-up training step on a machine of known noise, written as traces.
#pragma once

#include "tests/support/random_trace.h"

// The step takes 10,000 us: 200 in `load`, and 980 in each of `op0` to `op9`. All zeros changes nothing.
typedef struct {
  double slowness;      // the deviation of a whole run's speed
  double interruptions; // the chance for each millisecond of work to be held up for 2 to 6 ms
  double alike;         // the growth of everything
  double load_us;       // more in `load`
  double fourth_us;     // more in `load`, in every fourth step
  double op_us[10];     // more in each op
  int steps;            // 0 for 12
} Machine;

// Makes the folder, with a trace for each run.
void write_runs(const char *folder, int runs, Machine machine, Random *random);
