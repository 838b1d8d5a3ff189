#include "base/number.h"
#include "tests/support/shell.h"

static int64_t nanoseconds(const char *text) {
  int64_t value;
  return decimal_parse(text, text + strlen(text), 3, &value) ? value : BLANK;
}

Test(number, keeps_all_nineteen_digits_of_an_epoch_stamp) {
  cr_expect_eq(nanoseconds("1704161511420306.491"), 1704161511420306491);
}

Test(number, rounds_half_away_from_zero) {
  cr_expect_eq(nanoseconds("4.9999999999999991"), 5000);
  cr_expect_eq(nanoseconds("0.0005"), 1);
  cr_expect_eq(nanoseconds("-0.0005"), -1);
  cr_expect_eq(nanoseconds("0.00049"), 0);
  cr_expect_eq(scaled(5, 1, 2), 3);
  cr_expect_eq(scaled(-5, 1, 2), -3);
}

Test(number, reads_exponents) {
  cr_expect_eq(nanoseconds("2e1"), 20000);
  cr_expect_eq(nanoseconds("1.5E-3"), 2);
  cr_expect_eq(nanoseconds("9.9e-07"), 0);
  cr_expect_eq(nanoseconds("0e999999999999"), 0);
}

Test(number, refuses_what_is_no_number_or_too_large) {
  const char *texts[] = {"", ".", "-", "inf", "1e", "1.2.3", "0x1f", "1e30", "9223372036854775.808"};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    cr_expect_eq(nanoseconds(texts[i]), BLANK, "%s", texts[i]);
}

Test(number, formats_without_a_double) {
  char text[NUMBER_TEXT_SIZE];
  decimal_format(text, -5, 3, ',');
  expect_text(text, "-0,005");
  decimal_format(text, INT64_MAX, 3, '.');
  expect_text(text, "9223372036854775.807");
}

Test(number, blank_is_not_zero) {
  int64_t sum = BLANK;
  add_recorded(&sum, BLANK);
  cr_expect_eq(sum, BLANK);
  add_recorded(&sum, 0);
  cr_expect_eq(sum, 0);
  cr_expect_eq(scaled(1, 1, 0), BLANK);
}
