// tracebench as a whole, on the emulator.
#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define EMULATED BINARY_DIR "/../tests/tracebench_emulated "
#define SIMPLENET EMULATED "simplenet train.batch_size=8 train.epochs=4 "

Test(program, runs_keep_to_the_gpu_or_fail) {
  expect_holds(OUTPUT(SIMPLENET "--runs 2"), "device: cuda (emulator)\n");
  expect_text(OUTPUT("grep -l sum_kernel log/*.json | wc -l"), "2\n");
  REFUSES("--device cuda: no usable GPU", "EMULATOR_IS_TAKEN=1 " SIMPLENET "--runs 2");
  expect_holds(OUTPUT("EMULATOR_IS_TAKEN=1 " SIMPLENET), "device: cpu (");
}

Test(program, jit_records_its_capture_in_a_trace_of_its_own) {
  OUTPUT(SIMPLENET "--jit");
  expect_text(OUTPUT("grep -lr cudaStreamBeginCapture log | xargs dirname"), "log/capture_traces\n");
  OUTPUT("grep -q fused::linear_backward log/capture_traces/*.json");
  expect_text(cell_of(read_file("log/timings.csv"), "training_epoch", "calls"), "4");
  cr_expect_null(strstr(OUTPUT("tracecsv kernels log/*.json --match _kernel"), "(unattributed)"));
}

// After a warm-up, the steps' own trace holds only launches of the graph.
Test(program, replayed_kernels_get_their_ops_from_the_capture) {
  const char *printed = OUTPUT(SIMPLENET "--jit profile.warmup=2 --runs 2 --by op --top 99");
  expect_holds(printed, "fused::linear_backward");
  const char *kernels = OUTPUT("tracecsv kernels log");
  expect_holds(kernels, "fused::linear_backward");
  cr_expect_null(strstr(kernels, "(unattributed)"), "the warm-up's kernels are in the trace:\n%s", kernels);
  expect_text(read_file("log/timings.csv"), OUTPUT("tracecsv log"));
}

Test(program, the_optimized_transformer_takes_fp16_unless_bf16_is_asked_for) {
  const char *command =
      EMULATED "transformer train.batch_size=1 net.seq_length=4 net.width=16 net.heads=2 net.hidden=8 %s";
  expect_holds(OUTPUT(command, ""), "\ndtype: autocast to fp16\n");
  expect_holds(OUTPUT(command, "--dtype bf16"), "\ndtype: autocast to bf16\n");
}
