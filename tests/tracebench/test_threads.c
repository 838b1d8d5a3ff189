// A cluster's environment changes how many threads there are, but never what they compute.
#include "tests/tracebench/bench.h"

#define DEVICE_LINE "tracebench " SIMPLENET " --device cpu --no-profile | grep ^device"

Test(threads, openmp_settings_leave_the_losses_alone) {
  static const char *const SETTINGS[] = {"OMP_DYNAMIC=true", "OMP_THREAD_LIMIT=1", "OMP_NUM_THREADS=1",
                                         "OMP_MAX_ACTIVE_LEVELS=0", "OMP_PROC_BIND=true"};
  const char *losses = "%s tracebench lenet --device cpu --threads 4 profile.n_batches=5 | grep ^batch",
             *usual = OUTPUT(losses, "");
  expect_holds(usual, "batch 1/5: loss 2.3126\n");
  for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
    expect_text(OUTPUT(losses, SETTINGS[i]), usual);
}

Test(threads, the_default_keeps_within_openmp_limits_and_the_affinity) {
  expect_holds(OUTPUT("OMP_NUM_THREADS=1 " DEVICE_LINE), "(1 thread,");
  expect_holds(OUTPUT("OMP_THREAD_LIMIT=1 " DEVICE_LINE), "(1 thread,");
  expect_holds(OUTPUT("OMP_NUM_THREADS=1 tracebench " SIMPLENET " --device cpu --threads 3"), "(3 threads,");
  expect_holds(OUTPUT("OMP_NUM_THREADS=8 taskset -c \"$(taskset -cp $$ | grep -o '[0-9]*$')\" " DEVICE_LINE),
               "(1 thread,");
}

Test(threads, binding_takes_none_away) {
  const char *usual = OUTPUT(DEVICE_LINE);
  expect_text(OUTPUT("OMP_PROC_BIND=true " DEVICE_LINE), usual);
  expect_text(OUTPUT("OMP_PLACES=cores " DEVICE_LINE), usual);
}

// The run holds the pipe open for as long as it lives.
Test(threads, ending_the_parent_ends_the_run_in_progress) {
  OUTPUT("mkfifo out; " BENCH LENET " --runs 2 profile.n_batches=1e7 profile.active=1 > out & parent=$!;"
         "timeout 20 cat out & reader=$!;"
         "until ls log/*.json; do sleep 0.02; done; kill $parent; wait $reader");
}
