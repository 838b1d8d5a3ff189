#include "tests/compare/simulated_runs.h"
#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define BUSY .slowness = 0.05, .interruptions = 0.2

static void write_sides(Machine before, Machine after) {
  Random random = {3};
  write_runs("a", 6, before, &random);
  write_runs("b", 6, after, &random);
}

Test(busy, quiet_time_is_the_least_time_of_each_call) {
  write_sides((Machine){.interruptions = 0.2}, (Machine){.interruptions = 0.2, .load_us = 500});
  const char *checks = run("tracecsv gate a b --format csv").out;
  cr_expect_gt(atof(cell_of(checks, "step_wall", "before")), 15000);
  cr_expect_float_eq(atof(cell_of(checks, "step_quiet", "before")), 10000, 10);
  cr_expect_float_eq(atof(cell_of(checks, "step_quiet", "after")), 10500, 10);
}

Test(busy, the_same_code_passes_and_says_what_the_noise_could_hide) {
  write_sides((Machine){BUSY}, (Machine){BUSY});
  OUTPUT("mv a c; mv b a; mv c b"); // with this seed, the first runs are the slower ones
  expect_code(run("tracecsv gate a b --threshold 2"), 0, "pass: ");
  expect_code(run("tracecsv gate a b --threshold 2"), 0,
              "could hide a slowdown of everything alike, of up to");
  expect_code(run("tracecsv gate a b --threshold 2 --strict"), 4, "inconclusive");
  expect_code(run("tracecsv diff a b"), 0, "within the noise between runs.\n");
}

Test(busy, a_small_change_in_one_op_is_proven_and_named) {
  write_sides((Machine){BUSY}, (Machine){BUSY, .op_us[3] = 250});
  expect_code(run("tracecsv gate a b --threshold 2"), 1, "The largest cause is op3 (+2");
  const char *rows = expect_code(run("tracecsv diff a b"), 0, "op3 (+2");
  expect_text(cell_of(rows, "op3", "signal"), "change");
  expect_text(cell_of(rows, "op4", "signal"), "noise");
  cr_expect_float_eq(atof(cell_of(rows, "op3", "quiet_delta_us")), 250, 15);
  expect_code(run("tracecsv gate b a --threshold 2"), 0, "pass");
}

Test(busy, a_change_that_slows_everything_alike_is_caught) {
  write_sides((Machine){BUSY}, (Machine){BUSY, .alike = 0.2});
  const char *checks = expect_code(run("tracecsv gate a b --format csv"), 1, "regressed");
  expect_text(cell_of(checks, "step_quiet", "verdict"), "regressed");
}

Test(busy, a_cost_in_every_fourth_step_is_caught) {
  write_sides((Machine){BUSY}, (Machine){BUSY, .fourth_us = 1200});
  expect_code(run("tracecsv gate a b --threshold 2"), 1, "The largest cause is load");
  expect_code(run("tracecsv baseline b -o b.csv; tracecsv gate b.csv b --threshold 2"), 0, "pass");
}

Test(busy, on_a_quiet_machine_the_mean_catches_a_cost_in_every_fourth_step) {
  write_sides((Machine){0}, (Machine){.fourth_us = 2800});
  const char *checks = expect_code(run("tracecsv gate a b --format csv"), 1, "(+7.0%)");
  cr_expect_float_eq(atof(cell_of(checks, "step_quiet", "change_pct")), 0, 0.1);
}

Test(busy, most_ops_getting_faster_does_not_make_the_rest_look_slower) {
  write_sides((Machine){.slowness = 0.02},
              (Machine){.slowness = 0.02, .op_us = {-200, -200, -200, -200, -200, -200, -200}});
  expect_code(run("tracecsv gate a b --threshold 2"), 0, "pass");
}

Test(busy, shorter_runs_are_no_slowdown) {
  write_sides((Machine){.interruptions = 0.4, .steps = 16}, (Machine){.interruptions = 0.4, .steps = 3});
  expect_holds(OUTPUT("tracecsv gate a b"), "runs of 3 steps and of 16 have no quiet times to compare");
}

Test(busy, a_baseline_keeps_the_evidence) {
  write_sides((Machine){BUSY}, (Machine){BUSY, .load_us = 250});
  OUTPUT("tracecsv baseline a -o a.csv");
  expect_text(expect_code(run("tracecsv gate a.csv b --threshold 2"), 1, "load"),
              run("tracecsv gate a b --threshold 2").out);
}
