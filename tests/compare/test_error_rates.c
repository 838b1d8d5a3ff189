// Seeded simulations of the whole rule, on summaries that are made in memory.
#include "analyzers/compare/gate.h"
#include "analyzers/compare/looks.h"
#include "tests/support/random_trace.h"
#include "tests/support/shell.h"

enum { ROWS = 12 };

typedef struct {
  double common, own;   // the deviations of a run's quiet times: of all rows together, and of each
  double interruptions; // of what they add to the mean
  double alike, in_one; // the growth of the step: in every row, and in the first
  bool has_quiet_times;
} World;

static Summary empty_side(World world) {
  Plan plan = {0};
  plan_add(&plan, (world.has_quiet_times ? view_for_gate() : view_by_place()).grouping);
  Summary summary;
  summary_init(&summary, &plan);
  return summary;
}

static void add_run(Summary *summary, World world, bool is_changed, Random *random) {
  double common = world.common * random_normal(random),
         load = world.interruptions * fabs(random_normal(random));
  char run[NUMBER_TEXT_SIZE];
  TraceFacts *facts = summary_add_trace(summary);
  facts->origin.run = summary->traces.count - 1;
  facts->marks_steps = true;
  facts->step_count = 1;
  decimal_format(run, (int64_t)summary->traces.count, 0, '.');
  for (int row = 0; row < ROWS; row++) {
    double growth = is_changed ? world.alike + (row == 0 ? ROWS * world.in_one : 0) : 0;
    double quiet = 1e6 * (1 + growth) * exp(common + world.own * random_normal(random));
    RowKey key = {(char[]){(char)('a' + row), 0}, .values[BY_RUN] = run};
    int64_t *figures = breakdown_row(summary->breakdowns.items, &key)->figures;
    figures[FIGURE_QUIET] = world.has_quiet_times ? llround(quiet) : BLANK;
    figures[FIGURE_WALL] = llround(quiet * (1 + load * fabs(random_normal(random))));
    add_recorded(&facts->step_totals[STEP_WALL], figures[FIGURE_WALL]);
  }
}

static Ruling look_at(const Summary sides[2], GateRules rules) {
  RunSets runs[2] = {0};
  for (size_t side = 0; side < 2; side++)
    cr_assert(run_set_init(runs[side].of_type, &sides[side], (RunRules){0}, &(Error){""}));
  Report report = {0};
  Ruling ruling = {0};
  gate_add_checks(&report);
  cr_assert(gate_compare(&runs[BEFORE], &runs[AFTER], rules, &report, &ruling, &(Error){""}));
  report_free(&report);
  run_set_free(runs[BEFORE].of_type);
  run_set_free(runs[AFTER].of_type);
  return ruling;
}

// Looks as gate --before --after does, which with 4 runs is once. A suspect counts as an alarm.
static double share_of_alarms(World world, double threshold, size_t most_runs, int trials) {
  Random random = {11};
  GateRules rules = {.threshold = threshold, .checks_time = true, .looks = count_looks(most_runs)};
  int alarms = 0;
  for (int trial = 0; trial < trials; trial++) {
    Summary sides[2] = {empty_side(world), empty_side(world)};
    Ruling ruling = {.needs_more_runs = true};
    for (size_t runs = 0; runs < most_runs && ruling.needs_more_runs;) {
      for (size_t look = next_look(runs, most_runs); runs < look; runs++)
        for (size_t side = 0; side < 2; side++)
          add_run(&sides[side], world, side == AFTER, &random);
      ruling = look_at(sides, rules);
    }
    alarms +=
        ruling.verdict == VERDICT_REGRESSED || (world.has_quiet_times && ruling.verdict == VERDICT_SUSPECT);
    summary_free(&sides[BEFORE]);
    summary_free(&sides[AFTER]);
  }
  cr_log_info("%d alarms in %d", alarms, trials);
  return (double)alarms / trials;
}

#define BUSY .common = 0.05, .own = 0.03, .interruptions = 1, .has_quiet_times = true

Test(error_rates, the_test_of_means_keeps_false_alarms_under_one_percent) {
  cr_expect_eq(share_of_alarms((World){.common = 0.01, .own = 0.01}, 0.05, 4, 300), 0);
  cr_expect_leq(share_of_alarms((World){.common = 0.05, .own = 0.05}, 0.05, 4, 1000), 0.01);
}

Test(error_rates, the_test_of_means_catches_what_stands_clear_of_the_noise) {
  cr_expect_geq(share_of_alarms((World){.common = 0.01, .own = 0.01, .alike = 0.08}, 0.05, 4, 200), 0.99);
  cr_expect_geq(share_of_alarms((World){.common = 0.05, .own = 0.05, .alike = 0.25}, 0.05, 4, 200), 0.95);
}

Test(error_rates, all_the_tests_together_keep_false_alarms_under_one_percent) {
  cr_expect_leq(share_of_alarms((World){BUSY}, 0.02, 4, 1000), 0.01);
}

Test(error_rates, all_the_looks_together_keep_false_alarms_under_one_percent) {
  cr_expect_eq(count_looks(24), 6);
  cr_expect_leq(share_of_alarms((World){BUSY}, 0.02, 24, 500), 0.01);
}

Test(error_rates, three_percent_on_a_busy_machine_is_settled_within_sixteen_runs) {
  cr_expect_geq(share_of_alarms((World){BUSY, .in_one = 0.03}, 0.02, 16, 200), 0.95);
}
