#include "tests/compare/simulated_runs.h"
#include "tests/support/shell.h"

// `sh record SIDE FOLDER` hands out the side's next run, and logs the side.
static void prepare(Machine before, Machine after) {
  Random random = {9};
  write_runs("a", 8, before, &random);
  write_runs("b", 8, after, &random);
  write_file("record", "echo $1 >> order; echo chatter; cp $1/$(grep -c $1 order).json \"$2\"\n");
}

#define BOTH "tracecsv gate --before 'sh record a {out}' --after 'sh record b \"$TRACECSV_OUT\"' "

Test(live, stops_once_the_verdict_is_settled_and_balances_the_order) {
  prepare((Machine){0}, (Machine){.load_us = 1000});
  const char *report = expect_code(run("mkdir scratch; TMPDIR=scratch " BOTH), 1, "Runs: 4 before, 4 after.");
  cr_expect(!strstr(report, "chatter"));
  expect_text(OUTPUT("paste -sd '' order | grep -Ec '^(abba|baab){2}$'; ls scratch"), "1\n");
}

Test(live, passes_and_keeps_the_traces) {
  prepare((Machine){0}, (Machine){0});
  expect_code(run(BOTH "--keep \"it's kept\""), 0, "pass");
  expect_text(OUTPUT("cd it*; echo */*/*.json | wc -w; ls"), "8\nafter\nbefore\n");
  expect_code(run("tracecsv gate it*/before it*/after"), 0, "Runs: 4 before, 4 after.");
  REFUSES("holds earlier runs", BOTH "--keep it*");
}

Test(live, the_folder_may_stand_in_quotes) {
  prepare((Machine){0}, (Machine){0});
  write_file("after", "sh record b '{out}/'");
  expect_code(
      run("tracecsv gate --before 'sh record a \"{out}\"' --after \"$(cat after)\" --keep 'two  words'"), 0,
      "pass");
}

Test(live, ends_at_its_limits) {
  prepare((Machine){.slowness = 0.05}, (Machine){.slowness = 0.05});
  expect_holds(expect_code(run(BOTH "--max-runs 5 --strict --threshold 1"), 4, "Runs: 5 before, 5 after."),
               "not settled when --max-runs was reached");
  expect_holds(expect_code(run("rm order; tracecsv gate --max-time 3s --before 'sh record a {out}' "
                               "--after 'grep -q b order && sleep 60; sh record b {out}'"),
                           0, "Runs: 1 before, 1 after."),
               "not settled when --max-time was reached");
}

Test(live, a_stored_side_or_a_broken_budget_saves_runs) {
  prepare((Machine){0}, (Machine){.load_us = 1000});
  expect_code(run("tracecsv baseline a | cat > a.csv; tracecsv gate a.csv --after 'sh record b {out}'"), 1,
              "Runs: 8 before, 4 after.");
  expect_code(run("rm order; " BOTH "--budget 'op1.calls<=0'"), 1, "Runs: 1 before, 1 after.");
}

Test(live, a_failed_command_is_an_error_with_its_last_output) {
  prepare((Machine){0}, (Machine){0});
  REFUSES("output: 99\ntracecsv: output: no such model\ntracecsv: error: run 1 of the --after command exited "
          "with status 3",
          "tracecsv gate --before 'sh record a {out}' --after 'seq 99; echo no such model >&2; exit 3'");
  REFUSES("--before command wrote no whole trace", "tracecsv gate --before true --after 'sh record b {out}'");
  REFUSES("had not ended at --max-time",
          "tracecsv gate --before 'sleep 60' --after 'sleep 60' --max-time 0.1s");
}

Test(live, bad_options_are_refused_before_anything_runs) {
  REFUSES("together", "tracecsv gate --before 'touch ran'");
  REFUSES("such as 90s", "tracecsv gate --before 'touch ran' --after 'touch ran' --max-time soon");
  REFUSES("no column", "tracecsv gate --before 'touch ran' --after 'touch ran' --budget 'sinks<1'");
  REFUSES("go with --before", "tracecsv gate a b --keep c");
  OUTPUT("test ! -e ran");
}

Test(live, an_interrupt_ends_the_children_and_removes_the_traces) {
  write_file("interrupt.py", "import os, signal, subprocess, time\n"
                             "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
                             "os.mkfifo('alive')\n"
                             "os.mkdir('scratch')\n"
                             "command = 'exec > alive; echo started; sleep 60 | sleep 60'\n"
                             "gate = subprocess.Popen(['env', 'TMPDIR=scratch', 'tracecsv', 'gate', "
                             "'--before', command, '--after', command])\n"
                             "alive = open('alive')\n"
                             "alive.readline()\n"
                             "start = time.time()\n"
                             "gate.send_signal(signal.SIGINT)\n"
                             "alive.read()\n"
                             "print(gate.wait(), time.time() - start < 30, os.listdir('scratch'))\n");
  expect_text(OUTPUT("python3 interrupt.py"), "-2 True []\n");
}
