#include "analyzers/compare/statistics.h"
#include "analyzers/tables/durations.h"
#include "base/number.h"
#include "tests/support/shell.h"

#include <math.h>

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

Test(statistics, the_interquartile_mean_leaves_out_the_outer_quarters_by_weight) {
  cr_expect_float_eq(interquartile_mean((Weighted[]){{100, 1}, {2, 1}, {-50, 1}, {4, 1}}, 4), 3, 1e-12);
  cr_expect_float_eq(interquartile_mean((Weighted[]){{1, 5}, {9, 3}}, 2), 3, 1e-12);
}
