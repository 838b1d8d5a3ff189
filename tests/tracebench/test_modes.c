// --mode and --dtype.
#include "tests/tracebench/bench.h"

static bool has_row(const char *rows, const char *name) {
  return strstr(rows, text_of("\n%s,", name));
}

Test(modes, every_workload_trains_or_only_runs_forward) {
  static const char *const MODES[] = {"train", "forward", "infer"};
  for (size_t model = 0; model < COUNT_OF(MODELS); model++) {
    int64_t peaks[COUNT_OF(MODES)];
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
      const char *rows =
          OUTPUT("rm -rf log; " BENCH "%s -q --mode %s; tracecsv log", MODELS[model], MODES[mode]);
      cr_expect(has_row(rows, "aten::addmm"));
      cr_expect_eq(has_row(rows, "AddmmBackward0"), mode == 0, "%s", rows);
      cr_expect_eq(has_row(rows, "aten::_fused_adam_"), mode == 0);
      cr_expect_eq(has_row(rows, "aten::native_dropout"), mode < 2 && model > 0);
      Grid memory = grid_of(OUTPUT("tracecsv memory log"));
      peaks[mode] = grid_figure(&memory, 0, "peak_bytes");
      expect_holds(OUTPUT(BENCH "%s --mode %s --jit -o jit", MODELS[model], MODES[mode]), "wrote ");
    }
    cr_expect(peaks[0] > peaks[1] && (peaks[1] > peaks[2] || model == 0), "%s", MODELS[model]);
  }
  expect_holds(OUTPUT(BENCH LENET " --mode infer"), "batch 8/8: output of shape [4, 10]\n");
  REFUSES("train.mode takes train|forward|infer, not 'eval'", BENCH LENET " --mode eval");
}

static double last_loss(const char *options) {
  return strtod(OUTPUT(BENCH SIMPLENET " %s | awk '/^epoch 10/ {print $4}'", options), NULL);
}

Test(modes, training_under_autocast_follows_fp32) {
  static const char *const CASES[][3] = {{"--dtype bf16", "c10::BFloat16"},
                                         {"--dtype fp16 --jit", "c10::Half"}};
  double exact = last_loss("");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    OUTPUT("rm -r log");
    cr_expect_float_eq(last_loss(CASES[i][0]), exact, 0.01 * exact);
    OUTPUT("grep -q %s log/*.json", CASES[i][1]);
  }
  REFUSES("net.dtype takes auto|fp32|bf16|fp16, not 'int8'", BENCH SIMPLENET " --dtype int8");
}

Test(modes, the_optimized_transformer_takes_bf16_only_where_the_processor_has_it) {
  bool is_emulated = getenv("QEMU_LD_PREFIX"), // and so shown the flags of another processor
      has_bf16 = !is_emulated && run("grep -q avx512_bf16 /proc/cpuinfo").code == 0;
  expect_holds(OUTPUT(BENCH TRANSFORMER), has_bf16 ? "\ndtype: autocast to bf16\n" : "\ndtype: fp32, since");
  cr_expect_eq(run("grep -q BFloat16 log/*.json").code == 0, has_bf16);
  expect_holds(OUTPUT("ONEDNN_MAX_CPU_ISA=AVX2 " BENCH TRANSFORMER " -o old"),
               "\ndtype: fp32, since the processor has no bf16\n");
  expect_holds(OUTPUT("ONEDNN_MAX_CPU_ISA=AVX2 " BENCH TRANSFORMER " --dtype bf16"), "only rounds here");
  OUTPUT(BENCH TRANSFORMER " --variant before -o plain; " BENCH TRANSFORMER " --dtype fp32 -o plain");
  cr_expect_eq(run("grep -q BFloat16 old/*.json plain/*.json").code, 1);
}

Test(modes, a_rehearsal_leaves_no_mark_on_the_run) {
  const char *losses = BENCH LENET " profile.wait=0 profile.warmup=%d | grep ^batch";
  expect_text(OUTPUT(losses, 0), OUTPUT(losses, 1));
}
