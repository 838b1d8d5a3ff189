// What the report draws. A span of the timeline is written as in render/timeline.c.
#include "tests/replay/sketch.h"

#include "model/report.h"

#include <jansson.h>

// The markup of one lane of the first timeline.
static const char *lane(const char *input, const char *name) {
  return OUTPUT("tracecsv report %s | grep -m1 'data-role=[a-z]* title=\"%s' | sed 's/^[^>]*>//'", input,
                name);
}

// The text of one section, with single spaces in place of its markup.
static const char *section(const char *input, const char *id) {
  return OUTPUT(
      "tracecsv report %s | sed -n '/<section id=to-%s>/,/<.section>/s/<[^>]*>/ /gp' | tr -s ' \\n' ' '",
      input, id);
}

static const char *duration(double nanoseconds) {
  Buffer text = {0};
  add_duration(&text, nanoseconds);
  const char *kept = text_of("%s", buffer_text(&text));
  vec_free(&text);
  return kept;
}

Test(page, times_have_units_that_people_read) {
  expect_text(duration(-0.2), "0 ns");
  expect_text(duration(999), "999 ns");
  expect_text(duration(999.6), "1.0 us");
  expect_text(duration(-50000), "-50.0 us");
  expect_text(duration(999960), "1.00 ms");
  expect_text(duration(99996000), "100.0 ms");
  expect_text(duration(3600e9), "3600.00 s");
}

Test(page, the_timeline_has_the_median_step_with_its_launches_and_critical_path) {
  write_sketch(
      "t.json", -1,
      "step 0 300 1\nop 10 20 aten::mm\ncall:1 15 5 cudaLaunchKernel\nkernel:1:7 30 100 sgemm\n"
      "step 1000 40 2\nop 1010 20 aten::mm\ncall:2 1015 5 cudaLaunchKernel\nkernel:2:7 1020 180 sgemm\n"
      "step 1200 40 3\nop 1210 20 aten::mm\ncall:3 1215 5 cudaLaunchKernel\nkernel:3:7 1220 80 sgemm\n",
      NULL);
  const char *text = section("t.json --steps 2-3", "timeline");
  expect_holds(text, "step 3 ");
  expect_holds(text, "This step takes 100.0 us");
  // Start, duration, label, time on the path, spans joined, and the op's place; then the path's stretch.
  const char *stream = lane("t.json --steps 2-3", "GPU 0");
  expect_holds(stream, "<i>20000,80000,");
  expect_holds(stream, ",80000,0,");
  expect_holds(stream, "<i class=marks>20000,80000,");
  expect_holds(lane("t.json --steps 2-3", "thread"), "</i><i>10000,20000,");
}

Test(page, the_timeline_says_what_it_leaves_out) {
  const char *lines = "step 0 1000 1\n";
  for (int i = 1; i <= 20; i++)
    lines = text_of("%sop %d %d depth%d\n", lines, 2 * i, 900 - 4 * i, i);
  for (int i = 1; i <= 30; i++)
    lines = text_of("%skernel:%d:%d 100 %d work%d\n", lines, i, i, 10 * i, i);
  write_sketch("t.json", -1, lines, NULL);
  const char *text = section("t.json", "timeline");
  expect_holds(text, "Spans more than 14 deep are left out: 7.");
  expect_holds(text, "The least busy threads and streams are left out: 6.");
  cr_expect(strstr(text, " work7 ") && !strstr(text, " work6 "));
}

Test(page, many_ranks_keep_the_stragglers_timeline_and_fit_one_chart) {
  OUTPUT("mkdir job");
  for (int rank = 0; rank < 40; rank++) {
    int busy = rank == 29 ? 9000 : 1000 + rank;
    write_sketch(text_of("job/%d.json", rank), rank,
                 text_of("step 0 10010 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 %d sgemm\n"
                         "call:2 6 2 cudaLaunchKernel\nkernel:2:7 %d %d ncclKernel_AllReduce\n"
                         "call:3 20 9990 cudaDeviceSynchronize\n",
                         busy, busy + 10, 9990 - busy),
                 NULL);
  }
  expect_text(OUTPUT("tracecsv report job | grep -o 'for=sample[^<]*' | sed 's/.*>//; s/,.*//'"),
              "rank 29 (straggler)\nrank 0\nrank 38\nrank 39\n");
  const char *ranks = section("job", "ranks");
  expect_holds(ranks, "Computes most: rank 29 (straggler), 9.00 ms");
  expect_holds(ranks, " rank 29 (straggler) 9.00 ms 0 ns 100.0% ");
  expect_holds(OUTPUT("tracecsv report job --format markdown"), "20 of 40 rows.");
}

Test(page, each_type_of_step_has_its_bar_and_timeline) {
  const char *input = "$DATA/frameworks/generate.json.gz";
  expect_holds(section(input, "steps"), " 8 decode steps 10.70 ms 2 prefill steps 36.19 ms ");
  expect_holds(section(input, "timeline"), " prefill step ");
}

Test(page, without_stacks_the_flame_graph_has_phases_and_ops) {
  expect_holds(section("$DATA/frameworks/generate.json.gz", "flames"), " Phases and ops all phase forward ");
}

static double figure_in(json_t *report, const char *table, size_t row, const char *column) {
  return json_number_value(json_object_get(json_array_get(json_object_get(report, table), row), column));
}

static double figure_of(const char *command, const char *row, const char *column) {
  return atof(cell_of(OUTPUT("tracecsv %s $DATA/real/resnet18", command), row, column));
}

Test(page, json_has_the_figures_of_the_other_commands) {
  json_t *report = json_loads(OUTPUT("tracecsv report $DATA/real/resnet18 --format json"), 0, NULL);
  cr_assert(report);
  cr_expect_eq(figure_in(report, "whatif", 0, "after_us"), figure_of("whatif", "CUDA graphs", "after_us"));
  cr_expect_eq(figure_in(report, "step_types", 0, "backward_us"),
               figure_of("steps --by type", "train", "backward_us"));
  cr_expect_eq(figure_in(report, "kernel_classes", 0, "device_total_us"),
               figure_of("kernels --by class --per-step", "normalization", "device_total_us"));
  json_decref(report);
}

Test(page, modules_are_split_into_forward_and_backward_time) {
  const char *input = "$DATA/frameworks/lightning";
  // By `stacks --by module --per-step`, net takes 7367.716 us, of which 3777.565 are backward.
  expect_holds(OUTPUT("tracecsv report %s --format markdown | tr -s ' '", input), " | 3590.151 | 3777.565 |");
  expect_holds(section(input, "modules"), " net 3.59 ms 3.78 ms ");
  expect_holds(section(input, "timeline"), " net.2 ");
}

Test(page, the_chart_of_memory_keeps_the_peak) {
  Buffer events = {0};
  for (int i = 0; i < 5000; i++)
    buffer_printf(
        &events,
        ",{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,\"args\":{\"Device Type\":1,"
        "\"Device Id\":0,\"Bytes\":1,\"Total Allocated\":%d}}",
        i, i == 2503 ? 900 : 100);
  write_sketch("t.json", -1, "op 0 5000 aten::mm\n", buffer_text(&events));
  vec_free(&events);
  expect_holds(section("t.json", "memory"), "peak 900 bytes");
}
