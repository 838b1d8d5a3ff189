#include "tests/support/grid.h"
#include "tests/support/shell.h"

Test(refusals, name_what_the_input_is) {
  const char *cases[][2] = {
      {"", "empty"},
      {"\\xfd7zXZ\\0", "cut short before any data"},
      {"BZh91AY", "bzcat"},
      {"version https://git-lfs.github.com/spec/v1\\n", "git lfs pull"},
      {"\\x80\\x02}q", "pickle"},
      {"{\\0\"\\0a\\0\"\\0", "UTF-16LE"},
      {"\\n\\x05\\x01\\x02\\x03\\x10", "protobuf"},
      {"NVIDIA Tegra Profiler Report", "Nsight"},
      {"\\xd0\\xcf\\x11\\xe0", "Excel"},
      {"{\"schema\": \"1.0.1\", \"nodes\": []}", "execution trace"},
      {"[[1, 2], [3, 4]]", "memory_timeline"},
      {"{\"a\": 1}", "no traceEvents"},
      {"[{\"a\": 1}]", "no trace"},
      {"{\"traceEvents\": []}", "nothing was recorded"},
      {"Name,Calls,TotalDurationNs,AverageNs\\ngemm,2,10,5\\n", "rocprofv3's sums"},
      {"Node_Id,Logical_Node_Id,Agent_Type\\n0,0,CPU\\n", "list of agents"},
      {"Total Time (ns),Instances,Avg (ns),Name\\n10,2,5,gemm\\n", "sums of nsys stats"},
      {"name,calls,Self CPU (ms)\\nmm,2,1.5\\n", "not in microseconds"},
      {"Name  Self CPU  # of Calls  \\\\n-----\\n", "line ends are spelled"},
      {"hello\\n", "found no trace"},
      {"log line\\n{\"traceEvents\": []}", "text before the trace"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_text(REFUSES(cases[i][1], "printf '%s' | tracecsv", cases[i][0]), "");
}

Test(refusals, own_tables_point_to_csv) {
  const char *formats[] = {"json", "txt", "md"};
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    REFUSES("save them as CSV", "tracecsv $DATA/edge/backward-thread.json -o t.%s; tracecsv t.%s", formats[i],
            formats[i]);
}

#define EVENTS(count, body) \
  "(echo '['; seq " #count " | awk '{printf \"{\\\"ph\\\":\\\"X\\\"," body "}'; echo '{}]') > t.json; "

Test(limits, deep_json_and_endless_values_are_refused) {
  REFUSES("limit of 512 levels",
          WITHIN_1_GB "(printf '[{\"ph\":\"X\",\"args\":{\"a\":'; yes '[') | tracecsv");
  REFUSES("limit of 64 MiB",
          WITHIN_1_GB "(printf '[{\"ph\":\"X\",\"name\":\"'; yes aaaaaaaaaaaaaaa | tr -d '\\n') | tracecsv");
  REFUSES("limit of 64 MiB", WITHIN_1_GB "yes aaaaaaaaaaaaaaa | tr -d '\\n' | tracecsv");
  REFUSES("limit of 1000000 rows", WITHIN_1_GB "(echo name,calls; yes a,1) | tracecsv");
}

Test(limits, endless_distinct_names_are_refused, .disabled = IS_SANITIZED) {
  REFUSES("distinct names", WITHIN_1_GB
          "(echo '['; seq 1 inf | sed 's/.*/{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"name\":\"&\"},/') | tracecsv");
}

// A quadratic pass over any of these would not end.
Test(limits, a_million_nested_spans, .timeout = 300) {
  OUTPUT(EVENTS(
      1000000,
      "\\\"name\\\":\\\"n%%d\\\",\\\"ts\\\":%%d,\\\"dur\\\":%%d},\\n\", $1 %% 2, $1, 2 * (1000001 - $1)"));
  const char *csv = OUTPUT(WITHIN_1_GB "tracecsv t.json --columns all");
  expect_text(cell_of(csv, "n0", "self_cpu_us"), "1000000.000");
  expect_text(cell_of(csv, "n1", "wall_us"), "1000000.000");
  expect_text(expect_code(run(WITHIN_1_GB "tracecsv stacks t.json | wc -l"), 0, "deeper than 512"), "513\n");
  REFUSES("limit of 4096 frames", WITHIN_1_GB "tracecsv stacks t.json --depth 5000");
  expect_text(cell_of(OUTPUT(WITHIN_1_GB "tracecsv stacks t.json --depth 2"), "n1;n0", "self_cpu_us"),
              "1999998.000");
}

Test(limits, a_million_threads, .timeout = 300) {
  OUTPUT(EVENTS(1000000, "\\\"name\\\":\\\"n\\\",\\\"tid\\\":%%d,\\\"ts\\\":5,\\\"dur\\\":1},\\n\", $1"));
  expect_text(OUTPUT(WITHIN_1_GB "tracecsv t.json --columns calls,self_cpu_us,wall_us"),
              "calls,self_cpu_us,wall_us\n1000000,1000000.000,1.000\n");
}

Test(limits, many_equal_stamps_and_ids, .timeout = 300) {
  OUTPUT(EVENTS(600000,
                "\\\"cat\\\":\\\"%%s\\\",\\\"name\\\":\\\"n\\\",\\\"ts\\\":5,\\\"dur\\\":1,\\\"args\\\":"
                "{\\\"correlation\\\":1}},\\n\", $1 %% 2 ? \"kernel\" : \"cuda_runtime\""));
  expect_text(
      expect_code(run(WITHIN_1_GB "tracecsv t.json --kind runtime --columns calls,self_device_us,wall_us"), 0,
                  "share a correlation"),
      "calls,self_device_us,wall_us\n1,300000.000,0.000\n");
}

Test(limits, figures_that_overflow_are_an_error) {
  REFUSES("70 years",
          "echo '[{\"ph\":\"X\",\"ts\":1,\"dur\":2e15},{\"ph\":\"X\",\"ts\":1,\"dur\":2e15}]' | tracecsv");
  REFUSES("too large", "printf 'name,cpu_total_us\\na,9e15\\na,9e15\\n' | tracecsv");
}
