#include "analyzers/compare/gate.h"
#include "analyzers/compare/statistics.h"
#include "analyzers/tables/durations.h"
#include "tests/support/random_trace.h"
#include "tests/support/shell.h"

Test(statistics, critical_values_match_the_published_table_of_students_t) {
  const double TABLE[][3] = {{1, 0.05, 6.314},   {1, 0.005, 63.657}, {2, 0.025, 4.303},
                             {6, 0.05, 1.943},   {6, 0.005, 3.707},  {10, 0.025, 2.228},
                             {18, 0.005, 2.878}, {30, 0.001, 3.385}, {100, 0.1, 1.290}};
  for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
    cr_expect_float_eq(t_critical(TABLE[i][1], TABLE[i][0]), TABLE[i][2], 0.0006);
    cr_expect_float_eq(t_upper_tail(-TABLE[i][2], TABLE[i][0]), 1 - TABLE[i][1], 0.0001);
  }
  cr_expect_float_eq(t_upper_tail(0, 5), 0.5, 1e-12);
}

// Student's sleep data of 1908, as two samples: t = 1.8608 with 18 degrees of freedom, two-sided p = 0.07919.
Test(statistics, the_pooled_test_matches_students_sleep_data) {
  const double FIRST[] = {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0},
               SECOND[] = {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  Difference difference = difference_of_means(FIRST, 10, SECOND, 10, 0);
  cr_expect_float_eq(difference.difference / difference.error, 1.8608, 0.0001);
  cr_expect_float_eq(2 * difference_p_value(difference), 0.07919, 0.00001);
  cr_expect(isnan(difference_p_value(difference_of_means(FIRST, 1, SECOND, 1, 0.01))));
}

Test(statistics, the_spread_of_calls_is_as_in_pandas) {
  int64_t values[] = {900, 100, 400, 100, 200, 300};
  Spread spread = spread_of(values, COUNT_OF(values));
  cr_expect(spread.min == 100 && spread.median == 250 && spread.p95 == 775 && spread.max == 900 &&
            spread.stddev == 301);
  cr_expect_eq(spread_of(values, 1).stddev, BLANK);
}

// Four runs of 20 equal rows. A run's noise is partly common to its rows and partly each row's own.
static Summary simulate(Random *random, double noise, double growth) {
  Plan plan = {0};
  plan_add(&plan, view_by_place().grouping);
  Summary summary;
  summary_init(&summary, &plan);
  for (size_t run = 0; run < 4; run++) {
    double common = noise * random_normal(random);
    TraceFacts *facts = summary_add_trace(&summary);
    facts->origin.run = run;
    facts->marks_steps = true;
    facts->step_count = 1;
    for (int row = 0; row < 20; row++) {
      int64_t wall = llround(1e6 * (1 + growth) * exp(common + noise * random_normal(random)));
      RowKey key = {(char[]){(char)('a' + row), 0}, .values[BY_RUN] = (char[]){(char)('1' + run), 0}};
      breakdown_row(summary.breakdowns.items, &key)->figures[FIGURE_WALL] = wall;
      add_recorded(&facts->step_totals[STEP_WALL], wall);
    }
  }
  return summary;
}

static double share_regressed(double noise, double growth) {
  enum { TRIALS = 1000 };
  Random random = {11};
  int regressed = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    Summary first = simulate(&random, noise, 0), second = simulate(&random, noise, growth);
    RunSet before, after;
    cr_assert(run_set_init(&before, &first, (RunRules){0}, &(Error){""}) &&
              run_set_init(&after, &second, (RunRules){0}, &(Error){""}));
    Report report = {0};
    Verdict verdict = VERDICT_PASS;
    gate_add_checks(&report);
    cr_assert(gate_compare(&before, &after, (GateRules){.threshold = 0.05, .checks_time = true}, &report,
                           &verdict, &(Error){""}));
    regressed += verdict == VERDICT_REGRESSED;
    report_free(&report);
    run_set_free(&before);
    run_set_free(&after);
    summary_free(&first);
    summary_free(&second);
  }
  cr_log_info("noise %.2f, growth %.2f: %d of %d", noise, growth, regressed, TRIALS);
  return (double)regressed / TRIALS;
}

Test(gate_rule, false_alarms_stay_under_one_percent_at_any_noise) {
  cr_expect_eq(share_regressed(0.01, 0), 0);
  cr_expect_leq(share_regressed(0.05, 0), 0.01);
  cr_expect_leq(share_regressed(0.15, 0), 0.01);
}

Test(gate_rule, catches_what_stands_clear_of_the_noise) {
  cr_expect_geq(share_regressed(0.01, 0.08), 0.99);
  cr_expect_geq(share_regressed(0.05, 0.25), 0.95);
}
