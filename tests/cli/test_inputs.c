#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define SET_UP "zcat $DATA/real/resnet18/*.gz > t.json; "

Test(threaded_inputs, every_way_in_gives_the_same_bytes) {
  const char *ways[] = {"tracecsv t.json",
                        "tracecsv < t.json",
                        "cat t.json | tracecsv - --threads 5",
                        "tracecsv --threads 1 t.json",
                        "gzip -1 < t.json | tracecsv --threads 3",
                        "split -b 700001 --filter 'gzip -1' t.json | tracecsv",
                        "TRACECSV_VECTOR=portable LC_ALL=de_DE.UTF-8 tracecsv t.json --threads 4",
                        "tracecsv <(cat t.json)",
                        "(printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/' t.json) | tracecsv"};
  const char *wanted = OUTPUT(SET_UP "tracecsv $DATA/real/resnet18");
  for (size_t i = 0; i < COUNT_OF(ways); i++)
    cr_expect_str_eq(OUTPUT("%s", ways[i]), wanted, "%s", ways[i]);
}

Test(threaded_inputs, several_are_added_up_and_counted) {
  const char *wanted =
      expect_code(run("tracecsv $DATA/runs/base --threads 1"), 0, "read 6 traces: 6 runs, 1 rank, 48 steps");
  expect_text(cell_of(wanted, "ProfilerStep*", "calls"), "48");
  expect_text(OUTPUT("tracecsv $DATA/runs/base --threads 4"), wanted);
  expect_text(OUTPUT("cat $DATA/runs/base/* | tracecsv --threads 4"), wanted);
  expect_text(OUTPUT("(cat $DATA/runs/base/run01*; zcat $DATA/runs/base/run0[2-6]*) | tracecsv"), wanted);
}

Test(threaded_inputs, the_first_bad_one_gets_the_blame) {
  REFUSES("a.txt: found no trace",
          "echo a > a.txt; echo b > b.txt; tracecsv --threads 4 $DATA/real/resnet18 a.txt b.txt");
}

Test(inputs, a_folder_is_its_traces_or_else_its_subfolders) {
  OUTPUT("mkdir -p log/a log/b; cp $DATA/real/streams/*.gz log/a/no-extension; cp $DATA/real/lenet/*.gz "
         "log/b/; echo "
         "'{\"lr\": 1}' > log/config.json; ln -s .. log/loop");
  expect_code(run("tracecsv log -o log/timings.csv"), 0, "2 traces: 2 runs");
  expect_text(cell_of(OUTPUT("cp log/a/* log/; tracecsv log"), "ProfilerStep*", "calls"), "3");
  REFUSES("empty", "touch log/crashed.pt.trace.json; tracecsv log");
  REFUSES("no traces in this folder", "mkdir none; tracecsv none");
}

Test(inputs, cycles_of_one_process_and_ranks_of_one_job_are_one_run) {
  OUTPUT("make() { echo \"{\\\"distributedInfo\\\": {\\\"rank\\\": $1}, \\\"traceEvents\\\": [{\\\"ph\\\": "
         "\\\"X\\\", \\\"pid\\\": $2, \\\"ts\\\": 1,"
         " \\\"dur\\\": 1, \\\"name\\\": \\\"ProfilerStep#$3\\\"}]}\"; }; (make 0 7 2; make 0 7 5; make 1 8 "
         "2; make 1 8 5; make 0 7 2; make 1 9 2) > t.json");
  expect_code(run("tracecsv t.json"), 0, "6 traces: 2 runs, 2 ranks, 3 steps");
}

Test(inputs, a_commands_name_wins_over_a_folder) {
  expect_holds(OUTPUT("mkdir steps; cp $DATA/real/streams/*.gz steps; tracecsv steps steps"),
               "rank,step,wall_us");
}

Test(inputs, a_word_that_names_no_file_was_meant_as_a_command) {
  REFUSES("the commands are timings, stacks", "tracecsv stack $DATA/real/lenet --depth 2");
  REFUSES("the command comes first", "tracecsv $DATA/real/lenet steps");
  expect_text(OUTPUT("tracecsv help diff"), OUTPUT("tracecsv diff --help"));
  expect_holds(OUTPUT("cp -r $DATA/real/lenet help; tracecsv help"), "aten::conv2d");
}

Test(inputs, steps_and_ranks_are_whole_numbers) {
  REFUSES("not '3.5'", "tracecsv $DATA/real/lenet --steps 3.5");
  REFUSES("not '0.4'", "tracecsv $DATA/real/lenet --ranks 0.4");
}
