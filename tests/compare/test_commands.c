#include "tests/support/grid.h"
#include "tests/support/shell.h"

#include <jansson.h>

#define PAIR "$DATA/real/transformer_before $DATA/real/transformer_after"
#define SPLIT "mkdir a b; cp $DATA/runs/base/run0[1-3]* a; cp $DATA/runs/base/run0[4-6]* b; "
#define SLOW "$DATA/runs/slow_loader"

Test(diff, opens_with_a_sentence_and_adds_up) {
  expect_holds(OUTPUT("tracecsv diff " PAIR " --by annotation --format markdown"),
               "Wall time fell from 20.07 ms to 2.67 ms a step (7.51x faster), led by Self-Attention "
               "(-12.34 ms) and MLP (-5.21 ms).\n");
  const char *csv = OUTPUT("tracecsv diff " PAIR);
  Grid rows = grid_of(csv);
  cr_expect(llabs(grid_sum(&rows, "delta_us") - (2673676 - 20071707)) <= 1);
  expect_text(cell_of(csv, "aten::bmm", "status"), "removed");
  expect_text(cell_of(csv, "aten::addmm", "from_speed_us"), "-5803.785");
  expect_holds(OUTPUT("tracecsv diff " PAIR " --metric memory"), "before_bytes,after_bytes,delta_bytes");
}

Test(diff, several_runs_give_each_row_an_interval) {
  Grid rows = grid_of(OUTPUT("tracecsv diff $DATA/runs/base " SLOW));
  expect_text(grid_cell(&rows, 0, "name"), "load batch");
  cr_expect(0 < grid_figure(&rows, 0, "low_us") &&
            grid_figure(&rows, 0, "low_us") < grid_figure(&rows, 0, "delta_us") &&
            grid_figure(&rows, 0, "delta_us") < grid_figure(&rows, 0, "high_us"));
}

Test(diff, joins_a_tables_cut_names_and_steps_to_a_trace) {
  const char *csv = OUTPUT("tracecsv diff $DATA/real/streams/table.txt $DATA/real/streams --by kernel "
                           "--match sm80_xmma --columns status,calls_before,calls_after,name");
  expect_holds(csv, "\nchanged,1,1,sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize256x128x8");
  expect_text(OUTPUT("tracecsv $DATA/real/lenet > t.csv; tracecsv diff t.csv $DATA/real/lenet --columns "
                     "status | sort -u"),
              "same\nstatus\n");
}

Test(diff, a_row_that_a_cut_table_lacks_is_unknown) {
  const char *csv = OUTPUT("grep -v aten::mm $DATA/real/streams/table.txt > cut.txt; tracecsv diff "
                           "$DATA/real/streams/table.txt cut.txt");
  expect_text(cell_of(csv, "aten::mm", "after_us"), "");
  expect_text(cell_of(csv, "aten::mm", "status"), "");
}

Test(diff, frames_join_whatever_their_line_numbers) {
  expect_text(
      OUTPUT("zcat $DATA/real/transformer_before/*.gz | sed 's/\\.py(/.py(1/' > moved.json;"
             "tracecsv diff $DATA/real/transformer_before moved.json --by stack --columns status | sort -u"),
      "same\nstatus\n");
}

Test(gate, passes_the_same_code_and_names_a_slow_loader) {
  expect_code(run(SPLIT "tracecsv gate a b"), 0, "pass");
  json_t *result =
      json_loads(expect_code(run("tracecsv gate a " SLOW " --format json"), 1, "regressed"), 0, NULL);
  const char *verdict, *metric, *annotation;
  int runs;
  double low, change, high;
  cr_assert(json_unpack(result, "{s:s, s:{s:i}, s:[{s:s, s:F, s:F, s:F}], s:[{s:s}]}", "verdict", &verdict,
                        "runs", "candidate", &runs, "checks", "metric", &metric, "low_pct", &low,
                        "change_pct", &change, "high_pct", &high, "causes", "annotation", &annotation) == 0);
  expect_text(text_of("%s %d %s %s", verdict, runs, metric, annotation), "regressed 3 step_wall load batch");
  cr_expect(20 < low && low < change && change < high && high < 30);
  json_decref(result);
  expect_code(run("tracecsv gate " SLOW " a"), 0, "pass");
  expect_code(run("tracecsv gate a " SLOW " --checks memory"), 0, "pass");
}

static Result gate_with_second_op(const char *name, int duration) {
  OUTPUT("mkdir -p a b");
  for (int file = 0; file < 8; file++)
    write_file(
        text_of("%c/%d.json", "ab"[file / 4], file),
        text_of(
            "[{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"first\",\"pid\":%d,\"tid\":1,\"ts\":0,\"dur\":900},"
            "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"%s\",\"pid\":%d,\"tid\":1,\"ts\":900,\"dur\":%d}]",
            file, file < 4 ? "plain" : name, file, file < 4 ? 100 : duration));
  return run("tracecsv gate a b");
}

Test(gate, work_that_moved_to_another_op_is_no_regression) {
  expect_code(gate_with_second_op("fused", 101), 0, "pass");
  expect_code(gate_with_second_op("fused", 190), 1, "Wall time went from");
  expect_code(gate_with_second_op("fused", 140), 1, "fused went from");
  expect_code(gate_with_second_op("plain", 130), 1, "plain went from");
}

Test(gate, one_run_a_side_can_only_be_suspect_or_inconclusive) {
  expect_code(run("tracecsv gate $DATA/runs/base/run01* " SLOW "/run01*"), 4, "runs a side would settle it");
  expect_code(run("tracecsv gate $DATA/runs/base/run0[12]*"), 0, "inconclusive");
  expect_code(run("tracecsv gate $DATA/runs/base/run0[12]* --strict"), 4, "inconclusive");
}

Test(gate, one_run_a_side_shows_that_memory_grew) {
  expect_code(run("zcat $DATA/runs/base/run01* | sed 's/\"Total Allocated\": /&1/' | tracecsv gate "
                  "$DATA/runs/base/run01* -"),
              1, "Peak device memory");
}

Test(gate, a_baseline_gives_the_verdict_of_its_traces) {
  OUTPUT(SPLIT "tracecsv baseline a -o base.csv");
  for (int slow = 0; slow < 2; slow++)
    expect_text(run("tracecsv gate base.csv %s", slow ? SLOW : "b").out,
                run("tracecsv gate a %s", slow ? SLOW : "b").out);
  expect_text(OUTPUT("tracecsv diff base.csv " SLOW " --by annotation"),
              OUTPUT("tracecsv diff a " SLOW " --by annotation"));
  REFUSES("cut short", "head -n 40 base.csv | tracecsv gate - b");
  REFUSES("upgrade tracecsv", "sed '2s/,2,/,3,/' base.csv | tracecsv gate - b");
}

Test(gate, a_broken_or_unlike_trace_is_an_error_never_a_speed_up) {
  const char *cases[][2] = {
      {"head -c 0", "empty"},
      {"head -c 900000", "cut short"},
      {"sed 's/NVIDIA H200/NVIDIA A100/'", "other hardware"},
      {"sed 's/\"record_shapes\": 1/\"record_shapes\": 0/'", "other profiler settings"},
      {"sed -E 's/ProfilerStep|Optimizer|aten::|Backward|autograd::/x/g'", "only the first side has steps"},
      {"sed '/nvjet/s/\"kernel\"/\"overhead\"/'", "device events were lost"},
      {"sed -E 's/\"(kernel|gpu_mem...|cuda_runtime|cuda_driver)\"/\"overhead\"/'", "no device events"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    REFUSES(
        cases[i][1],
        "zcat $DATA/runs/base/run01* | %s > t.json; tracecsv gate $DATA/runs/base t.json --allow-incomplete",
        cases[i][0]);
}

Test(gate, budgets_hold_for_the_worst_step) {
  expect_code(run("tracecsv gate $DATA/real/streams --budget 'syncs<=1' --budget 'aten::sum.calls <= 2' "
                  "--budget 'wall_us<3.3ms'"),
              0, "All 3 budgets hold");
  expect_code(run("tracecsv gate $DATA/real/streams --budget 'wall_us<=3200'"), 1,
              "the worst step has 3205.019");
  write_file("b.json", "{\"budgets\": {\"launches\": 9, \"aten::sum.calls\": \"<2\"}}");
  expect_holds(expect_code(run("tracecsv gate $DATA/real/streams --budgets b.json --format junit"), 1,
                           "aten::sum.calls<2"),
               "tests=\"3\" failures=\"2\"");
}

Test(gate, a_budget_that_bounds_nothing_is_an_error) {
  REFUSES("names nothing", "tracecsv gate $DATA/real/streams --budget 'aten::nope.calls<=1'");
  REFUSES("no column 'sinks'", "tracecsv gate $DATA/real/streams --budget 'sinks<=1'");
  REFUSES("does not record", "tracecsv gate $DATA/real/streams --budget 'peak_device_mem_bytes<=1GB'");
  REFUSES("not a budget", "tracecsv gate $DATA/real/streams --budget syncs=1");
  REFUSES("no budgets in this file", "echo '{}' > b.json; tracecsv gate $DATA/real/streams --budgets b.json");
}

Test(gate, one_run_a_side_does_not_blame_the_machine_for_a_change_of_everything) {
  const char *verdict = OUTPUT("tracecsv gate $DATA/real/transformer_before $DATA/real/transformer_after");
  expect_holds(verdict, "(-86.7%)");
  cr_expect_null(strstr(verdict, "Without the machine's noise"), "%s", verdict);
}
