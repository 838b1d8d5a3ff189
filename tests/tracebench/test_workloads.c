#include "tests/tracebench/bench.h"

static void expect_no_warning(Result result) {
  cr_expect(result.code == 0 && *result.out && !strstr(result.err, "warning"), "%s\nexited with %d:\n%s",
            result.command, result.code, result.err);
}

static void expect_every_command_to_work(const char *options) {
  static const char *const COMMANDS[] = {"timings",
                                         "stacks",
                                         "steps",
                                         "memory",
                                         "roofline",
                                         "ranks",
                                         "events",
                                         "report",
                                         "baseline",
                                         "diff log",
                                         "timings --by shape,stack:3,module,annotation"};
  for (size_t model = 0; model < COUNT_OF(MODELS); model++) {
    expect_no_warning(run("rm -rf log; " BENCH "%s %s", MODELS[model], options));
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
      expect_no_warning(run("tracecsv %s log", COMMANDS[i]));
    expect_text(read_file("log/timings.csv"), OUTPUT("tracecsv log"));
    REFUSES("no device events", "tracecsv gpu log");
    REFUSES("no device events", "tracecsv kernels log");
  }
}

Test(workloads, every_command_reads_eager_traces) {
  expect_every_command_to_work("");
}

Test(workloads, every_command_reads_replayed_and_gzipped_traces) {
  expect_every_command_to_work("--jit --gzip");
  expect_text(OUTPUT("gzip -t log/*.pt.trace.json.gz && ls log | wc -l"), "3\n");
}

Test(workloads, simplenet_trains_ten_epochs_and_infers) {
  const char *log = OUTPUT(BENCH SIMPLENET), *rows = read_file("log/timings.csv");
  expect_holds(log, "device: cpu (1 thread");
  expect_holds(log, "inference: predictions of shape [100, 1]");
  OUTPUT("awk '/^epoch 1\\// {first = $4} /^epoch 10/ {last = $4} END {exit !(last > 0 && last < first)}' "
         "<<< '%s'",
         log);
  expect_text(cell_of(rows, "training_epoch", "calls"), "10");
  expect_text(cell_of(rows, "inference", "calls"), "1");
  expect_text(cell_of(rows, "aten::addmm", "calls"), "33");
  expect_text(cell_of(rows, "AddmmBackward0", "calls"), "30");
  expect_holds(OUTPUT("tracecsv log --by module --match '^aten::mm$' --columns module"), "Linear_2");
}

Test(workloads, each_follows_its_schedule) {
  expect_text(OUTPUT(BENCH TRANSFORMER " -q -o t; tracecsv steps t --columns step | xargs"),
              "step 2 3 4 7 8 9\n");
  expect_text(OUTPUT(BENCH LENET " -q -o l; tracecsv steps l --columns step | xargs"), "step 4 5 6\n");
  expect_text(OUTPUT(BENCH LENET " -q -o m profile.wait=0 profile.warmup=1 profile.active=2 profile.repeat=0;"
                                 "tracecsv steps m --columns step | xargs"),
              "step 1 2 4 5 7\n");
  REFUSES("profile.n_batches=4 leaves no step to record", BENCH LENET " profile.n_batches=4");
}

Test(workloads, replayed_steps_keep_their_scopes_and_show_their_memory) {
  const char *rows = OUTPUT(BENCH TRANSFORMER " --jit -q; tracecsv log --by annotation --kind op");
  expect_text(cell_of(rows, "aten::_addmm_activation", "annotation"), "MLP");
  expect_text(cell_of(rows, "aten::_addmm_activation", "calls"), "6");
  expect_text(cell_of(rows, "aten::_scaled_dot_product_flash_attention", "annotation"), "Self-Attention");
  Grid peaks = grid_of(OUTPUT("tracecsv memory log"));
  const int64_t INPUT_BYTES = 2 * 64 * 16 * sizeof(float);
  cr_expect(peaks.rows > 0 && grid_figure(&peaks, 0, "peak_bytes") / 1000 > INPUT_BYTES);
}

Test(workloads, the_seed_alone_decides_the_losses) {
  const char *losses = "%s" LENET " %s | grep ^batch", *usual = OUTPUT(losses, BENCH, "");
  expect_text(OUTPUT(losses, BENCH, "--seed 0 profile.shapes=off profile.stacks=off"), usual);
  cr_expect_str_neq(OUTPUT(losses, BENCH, "--seed 1"), usual);
}

Test(workloads, runs_feed_diff_and_gate) {
  expect_holds(OUTPUT(BENCH TRANSFORMER " --variant before --runs 4 -o before"), "wrote 8 traces");
  OUTPUT(BENCH "--variant after --runs 4 -o after -- " TRANSFORMER);
  const char *diff = expect_code(run("tracecsv diff before after"), 0, "8 traces: 4 runs, 1 rank, 24 steps");
  expect_text(cell_of(diff, "aten::bmm", "status"), "removed");
  expect_text(cell_of(diff, "aten::_scaled_dot_product_flash_attention", "status"), "added");

  const char *checks = OUTPUT("tracecsv gate before after --checks memory --format csv");
  expect_text(cell_of(checks, "peak_cpu_memory", "verdict"), "pass");
  const long ATTENTION_WEIGHTS = 2 * 4 * 64 * 64 * sizeof(float);
  cr_expect(strtol(cell_of(checks, "peak_cpu_memory", "before"), NULL, 10) >
            strtol(cell_of(checks, "peak_cpu_memory", "after"), NULL, 10) + ATTENTION_WEIGHTS);
  expect_code(run("tracecsv gate after before --checks memory"), 1, "");
}

Test(workloads, timings_are_of_this_run_alone) {
  OUTPUT(BENCH SIMPLENET " train.epochs=2");
  expect_code(run(BENCH SIMPLENET " train.epochs=3"), 0, "traces of other runs");
  expect_text(cell_of(read_file("log/timings.csv"), "training_epoch", "calls"), "3");
}

// The first run is held in mid-course, with traces written, while the second starts and ends.
Test(workloads, runs_at_the_same_time_keep_their_timings_apart) {
  OUTPUT("mkfifo held; " BENCH SIMPLENET " train.epochs=2 --onnx held > first & first=$!;"
         "until ls log/*.json; do sleep 0.02; done;" BENCH SIMPLENET " train.epochs=3 -q;"
         "cp log/timings.csv second.csv; cat held > /dev/null; wait $first");
  expect_text(cell_of(read_file("second.csv"), "training_epoch", "calls"), "3");
  expect_text(cell_of(read_file("log/timings.csv"), "training_epoch", "calls"), "2");
  expect_holds(read_file("first"), "wrote 1 trace ");
}

Test(workloads, the_printed_table_takes_by_sort_and_top) {
  const char *printed =
      OUTPUT(BENCH SIMPLENET " -q --runs 2 --by shape --sort self_cpu_memory_usage --top 3");
  expect_text(printed,
              OUTPUT("tracecsv log -q --by shape --sort self_cpu_mem_bytes --top 3 --format table --columns "
                     "name,kind,input_shapes,calls,wall_us,self_cpu_us,cpu_total_us,device_total_us,"
                     "self_cpu_mem_bytes"));
  expect_holds(printed, "[[50, 50]");
  expect_text(read_file("log/timings.csv"), OUTPUT("tracecsv log"));
  expect_text(REFUSES("colour", BENCH SIMPLENET " --by colour"), "");
  expect_text(REFUSES("colour", BENCH SIMPLENET " --sort colour"), "");
  REFUSES("no Python frames", BENCH SIMPLENET " --by stack profile.stacks=false -o bare");
  expect_text(read_file("bare/timings.csv"), OUTPUT("tracecsv bare"));
  REFUSES("--no-profile prints none", BENCH SIMPLENET " --top 3 --no-profile");
}

Test(workloads, the_printed_table_can_be_split_by_the_steps_that_are_found) {
  expect_holds(OUTPUT(BENCH LENET " --by step,phase --top 99"), "backward");
  expect_text(read_file("log/timings.csv"), OUTPUT("tracecsv log"));
}

Test(workloads, no_profile_writes_no_file) {
  expect_text(OUTPUT(BENCH LENET " --no-profile -q | sed 's/[0-9.]\\+/N/'; ls"), "median step: N us\n");
}

Test(workloads, a_bad_command_line_is_refused) {
  REFUSES("there is no workload 'resnet'", BENCH "resnet");
  REFUSES("only the transformer has a --variant", BENCH LENET " --variant after");
  REFUSES("usage: tracebench graph WORKLOAD", "tracebench graph");
  REFUSES("--shape", BENCH LENET " --shape 1,2");
  REFUSES("--device", "tracebench lenet --device tpu");
  REFUSES("--seed takes a whole number", BENCH LENET " --seed -1");
  REFUSES("--seed takes a whole number", BENCH LENET " --seed 18446744073709551616");
  REFUSES("file: cannot write traces there: Not a directory", "touch file; " BENCH LENET " -o file");
  REFUSES("a run failed", BENCH LENET " --runs 2 -o file");
}
