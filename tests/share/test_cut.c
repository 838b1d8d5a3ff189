#include "tests/support/shell.h"

#include <jansson.h>

#define RESNET "$DATA/real/resnet18"
#define FIRST_STEP(trace) "$(tracecsv steps " trace " --columns step | sed -n 2p)"

static void expect_same(const char *command, const char *inputs, const char *filter) {
  expect_text(OUTPUT("tracecsv %s cut.json", command), OUTPUT("tracecsv %s %s %s", command, inputs, filter));
}

static size_t count_events(const char *key, const char *value) {
  json_error_t error;
  json_t *root = json_load_file("cut.json", JSON_REJECT_DUPLICATES, &error), *event;
  cr_assert(root, "%s", error.text);
  size_t index, count = 0;
  json_array_foreach(json_object_get(root, "traceEvents"), index, event) {
    count += compare_text(json_string_value(json_object_get(event, key)), value) == 0;
  }
  json_decref(root);
  return count;
}

Test(cut, a_step_keeps_its_timings) {
  const char *names[] = {"resnet18", "lenet", "streams", "compiled_cudagraphs"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *trace = text_of("$DATA/real/%s", names[i]);
    const char *filter = text_of("--steps $(tracecsv steps %s --columns step | tail -n 1)", trace);
    OUTPUT("tracecsv cut %s %s -o cut.json", trace, filter);
    cr_expect(count_events("cat", "cpu_op") > 0);
    expect_same("timings --by stream,thread", trace, filter);
    expect_same("kernels --columns name,calls,device_total_us,grid,registers,bytes", trace, filter);
  }
}

Test(cut, a_step_keeps_its_stacks_and_shapes) {
  const char *filter = "--steps " FIRST_STEP(RESNET);
  OUTPUT("tracecsv cut " RESNET " %s -o cut.json", filter);
  expect_same("timings --by shape,module", RESNET, filter);
  expect_same("stacks --by function --columns stack,device_total_us,backward_device_us", RESNET, filter);
}

Test(cut, a_range_keeps_only_what_is_inside) {
  const char *trace = "$DATA/real/transformer_before";
  OUTPUT("tracecsv cut %s --within MLP -o cut.json", trace);
  expect_same("timings", trace, "--within MLP");
  cr_expect_eq(count_events("name", "MLP"), 3);
  cr_expect_eq(count_events("name", "Self-Attention"), 0);
  size_t work = count_events("cat", "kernel") + count_events("cat", "gpu_memset");
  cr_expect(work > 0 && count_events("ph", "s") == work && count_events("ph", "f") == work);
}

Test(cut, a_range_that_crosses_into_the_next_step_ends_with_its_own) {
  write_file("t.json",
             "[{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"ProfilerStep#1\",\"ts\":10,\"dur\":100},"
             "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"ProfilerStep#2\",\"ts\":110,\"dur\":100},"
             "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"range\",\"ts\":80,\"dur\":90},"
             "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"op\",\"ts\":120,\"dur\":40}]");
  expect_text(OUTPUT("tracecsv cut t.json --steps 1 | tracecsv --columns name,self_cpu_us,cpu_total_us"),
              "name,self_cpu_us,cpu_total_us\nProfilerStep*,70.000,100.000\nrange,30.000,30.000\n");
}

Test(cut, ranks_share_a_file_and_stay_apart) {
  const char *job = "$DATA/cases/ranks.json";
  OUTPUT("tracecsv cut %s -o cut.json", job);
  cr_expect(count_events("pid", "[RANK 1] 0") > 0);
  expect_same("ranks", job, "");
  expect_same("timings --by rank,device", job, "");
}

Test(cut, ranks_are_put_on_one_clock) {
  for (int rank = 0; rank < 2; rank++)
    write_file(
        text_of("%d.json", rank),
        text_of("{\"baseTimeNanoseconds\": %d, \"distributedInfo\": {\"rank\": %d}, \"traceEvents\": ["
                "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":5,\"dur\":1}]}",
                1000 + 2500 * rank, rank));
  expect_text(OUTPUT("tracecsv cut 0.json 1.json | grep -o '\"ts\":[0-9.]*'"),
              "\"ts\":5.000\n\"ts\":7.500\n");
}

Test(cut, damaged_text_becomes_valid_json) {
  const char *names[] = {"unescaped-quotes",    "control-and-bad-utf8", "bare-tokens-in-args",
                         "windows-backslashes", "open-array-begin-end", "jax-floats-empty-event"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *trace = text_of("$DATA/edge/%s.json", names[i]);
    OUTPUT("tracecsv cut %s -o cut.json", trace);
    cr_expect(count_events("ph", "X") > 0);
    expect_same("timings", trace, "");
  }
}

Test(cut, a_gz_name_gives_gzip) {
  OUTPUT("tracecsv cut " RESNET " -o cut.json.gz && tracecsv cut " RESNET " | cmp - <(zcat cut.json.gz)");
}

Test(cut, refusals) {
  REFUSES("same rank", "tracecsv cut $DATA/runs/base -o cut.json");
  REFUSES("no step is in the range", "tracecsv cut " RESNET " --steps 999 -o cut.json");
  REFUSES("needs a trace", "tracecsv cut $DATA/real/lenet/table.txt -o cut.json");
  OUTPUT("test ! -e cut.json");
}
