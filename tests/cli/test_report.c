#include "tests/support/grid.h"
#include "tests/support/shell.h"

#include <jansson.h>
#include <stdio.h>

#define BEFORE "$DATA/real/transformer_before"
#define AFTER "$DATA/real/transformer_after"
#define BASE "$DATA/runs/base"

// One member of each finding, joined by spaces.
static const char *findings(const char *arguments, const char *member) {
  json_t *root = json_loads(OUTPUT("tracecsv report %s --format json", arguments), 0, NULL), *finding;
  cr_assert(root);
  const char *joined = "";
  size_t index;
  json_array_foreach(json_object_get(root, "findings"), index, finding) {
    json_t *value = json_object_get(finding, member);
    joined =
        text_of("%s%s%s", joined, index ? " " : "",
                json_is_string(value) ? json_string_value(value) : text_of("%.3f", json_number_value(value)));
  }
  json_decref(root);
  return joined;
}

Test(report, names_what_is_wrong_and_nothing_else) {
  expect_text(findings(BEFORE, "id"), "fp32_products unfused_attention");
  expect_text(findings(AFTER, "id"), "");
  expect_text(findings("$DATA/real/resnet18", "id"), "idle_gpu tiny_kernels");
  expect_text(findings(BASE, "id"), "sync_every_step");
  expect_text(findings("$DATA/runs/slow_loader", "id"), "sync_every_step slow_loader");
  expect_text(findings("$DATA/runs/memory_leak", "id"), "growing_memory sync_every_step");
  expect_text(findings("$DATA/runs/memory_leak", "at_stake_bytes"), "67108864.000 0.000");
}

Test(report, states_the_figures_of_the_other_commands) {
  expect_holds(findings("$DATA/runs/slow_loader", "gain_us"),
               cell_of(OUTPUT("tracecsv $DATA/runs/slow_loader --per-step --columns name,wall_us"),
                       "load batch", "wall_us"));
  expect_holds(findings("$DATA/real/resnet18", "gain_us"),
               cell_of(OUTPUT("tracecsv whatif $DATA/real/resnet18"), "CUDA graphs", "delta_us") + 1);
  expect_text(OUTPUT("tracecsv report " BEFORE
                     " | sed -n 's/.*download=kernels.csv[^,]*,\\([^\"]*\\).*/\\1/p' | base64 -d"),
              OUTPUT("tracecsv kernels " BEFORE " --per-step --columns "
                     "short_name,class,op,calls,device_total_us,device_avg_us,launch_delay_us,name"));
}

Test(report, spares_a_gpu_without_tensor_cores) {
  OUTPUT("zcat " BEFORE "/*.gz | sed 's/NVIDIA H200/Tesla P100-PCIE-16GB/' > old.json");
  expect_text(findings("old.json", "id"), "");
}

Test(report, comes_as_text_and_markdown) {
  expect_holds(OUTPUT("tracecsv report " BEFORE " --format table"),
               "\n2. Attention is unfused: gain 2.24 ms a step (11.2%)\n   Between two batched");
  expect_holds(OUTPUT("tracecsv report " BEFORE " -o r.md; cat r.md"),
               "\n2. **Attention is unfused**: gain 2.24 ms a step (11.2%)\n   - Between");
  expect_holds(OUTPUT("tracecsv report " AFTER " --format table"), "None of the common problems");
  REFUSES("report cannot write csv", "tracecsv report " AFTER " -o r.csv");
  REFUSES("report needs a trace", "tracecsv report " BEFORE "/table.txt");
}

Test(report, does_without_what_a_trace_lacks) {
  const char *page = OUTPUT("tracecsv report < $DATA/edge/jax-floats-empty-event.json");
  expect_holds(page, "<h2>Flame graph</h2>");
  expect_holds(page, "<h2>Timeline</h2>");
  expect_holds(page, "memory was not checked");
  cr_expect(!strstr(page, "<h2>Kernels") && !strstr(page, "<h2>Memory"));
  expect_holds(expect_code(run("tracecsv report $DATA/edge/truncated-mid-number.json"), 3, "warning"),
               "truncated-mid-number.json: ");
}

Test(report, with_a_baseline_has_the_gates_verdict_and_a_waterfall) {
  const char *page = OUTPUT("tracecsv baseline " BASE " -o base.csv; tracecsv report $DATA/runs/slow_loader "
                            "--baseline base.csv");
  expect_holds(page, "<b>regressed</b>");
  expect_holds(page, "The largest cause is load batch");
  const char *waterfall = OUTPUT("zcat " AFTER "/*.gz | tracecsv report --baseline " BEFORE
                                 " | sed -n '/id=waterfall/,/<.div>/s/<[^>]*>/ /gp' | tr -s ' '");
  expect_holds(waterfall, " Before 20.07 ms \n aten::bmm -6.93 ms \n");
  expect_holds(waterfall, " After 2.67 ms \n");
  expect_holds(OUTPUT("tracecsv report $DATA/runs/slow_loader --baseline " BASE " --format json"),
               "\"verdict\": \"regressed\"");
  REFUSES("compares tables", "tracecsv report " AFTER " --baseline " BEFORE "/table.txt");
}

Test(report, compares_without_a_verdict_what_the_gate_refuses) {
  const char *text =
      OUTPUT("zcat " AFTER "/*.gz | sed 's/NVIDIA H200/NVIDIA A100/' | tracecsv report --baseline " BEFORE
             " --format table");
  expect_holds(text, "Wall time fell from 20.07 ms to 2.67 ms");
  expect_holds(text, "there is no verdict");
}

Test(report, stays_under_3_mb_however_many_names_there_are) {
  FILE *trace = fopen(text_of("%s/many.json", OUTPUT("printf %%s \"$PWD\"")), "w");
  cr_assert(trace);
  fputs("[", trace);
  for (int i = 0; i < 8000; i++) {
    static const char *const CATEGORIES[] = {"python_function", "user_annotation", "cpu_op", "cuda_runtime",
                                             "kernel"};
    for (int level = 0; level < 5; level++)
      fprintf(
          trace,
          "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s<&>%0300d\",\"pid\":%d,\"tid\":1,\"ts\":%d,\"dur\":%d,"
          "\"args\":{\"correlation\":%d}}\n",
          i + level ? "," : "", CATEGORIES[level], level ? "" : "nn.Module: ", i, level < 4,
          20 * i + level + 1, 19 - 2 * level, i + 1);
  }
  fputs("]", trace);
  fclose(trace);
  const char *page = OUTPUT("tracecsv report many.json");
  cr_expect(strlen(page) < 3000000);
  expect_holds(page, " of 8000 rows");
  expect_holds(page, "are joined");
  expect_holds(page, "The names with the least time are left out");
  expect_holds(page, " modules under ");
  cr_expect(!strstr(page, "<&>"));
}

Test(threaded_report, is_the_same_on_any_number_of_threads) {
  expect_text(OUTPUT("tracecsv report " BASE " --threads 1 | cksum"),
              OUTPUT("tracecsv report " BASE " --threads 4 | cksum"));
}
