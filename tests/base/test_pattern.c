#include "base/pattern.h"

#include <criterion/criterion.h>

static bool matches(const char *text, const char *name) {
  Pattern pattern = {0};
  Error error;
  cr_assert(pattern_compile(&pattern, text, &error), "%s", error.message);
  bool does_match = pattern_matches(&pattern, name);
  pattern_free(&pattern);
  return does_match;
}

static void expect_refusal(const char *text, const char *reason) {
  Error error;
  cr_assert_not(pattern_compile(&(Pattern){0}, text, &error), "%s", text);
  cr_expect(strstr(error.message, reason), "%s", error.message);
}

Test(pattern, a_digit_class_works_inside_and_outside_brackets) {
  cr_expect(matches("^[[:alpha:]\\d]+$", "conv2d"));
  cr_expect(matches("^[]\\d]+\\d$", "]12"));
  cr_expect(matches("^\\[\\d{2}\\]$", "[12]"));
  cr_expect_not(matches("[^]\\d]", "]7"));
  cr_expect(matches("^\\\\d$", "\\d"));
}

Test(pattern, ordinary_repeats_are_taken) {
  cr_expect(matches("^(layer\\d{1,3}\\.){2,8}[a-f0-9]{1,1000}$", "layer1.layer22.abc"));
  cr_expect(matches("[\\1]", "1"));
}

Test(pattern, what_could_take_without_end_is_refused) {
  expect_refusal("(a{1,1000}){1,1000}", "counted repeats");
  expect_refusal("a{100}{100}", "counted repeats");
  expect_refusal("a{,99999999999999999999}", "counted repeats");
  expect_refusal("((((((((((((a+)+)+)+)+)+)+)+)+)+)+)+)+", "counted repeats");
  expect_refusal("(a*)(a*)\\1\\2b", "back-references");
  char deep[1000] = "";
  expect_refusal(memset(deep, '(', sizeof deep - 1), "nest");
  expect_refusal("[[:alpha:", "not a regular expression");
  expect_refusal("a{", "not a regular expression");
}

Test(pattern, a_long_chain_of_anchors_is_refused) {
  expect_refusal("(a|^)*+++++++++", "anchors");
  cr_expect(matches("^(\\d*\\.?)+.*?x$", "1.2 x"));
  expect_refusal("(a|^)*(a|^)*(a|^)*(a|^)*(a|^)*(a|^)*(a|^)*(a|^)*(a|^)*", "anchors");
  expect_refusal("\\b\\B\\b\\B(^|$)?\\ba*\\b\\B", "anchors");
  cr_expect(
      matches("^a$|^b$|^c$|^d$|^e$|(^f$|^g$|^h$|^i$|^j$)|\\bk\\b \\bl\\b \\bm\\b \\bn\\b \\bo\\b", "j"));
}
