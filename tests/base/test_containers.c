#include "base/pool.h"
#include "base/sort.h"
#include "tests/support/random_trace.h"
#include "tests/support/shell.h"

#include <setjmp.h>

Test(pool, equal_hashes_are_not_equal_strings) {
  Pool pool = {0};
  cr_expect_eq(pool_add_hashed(&pool, "ab", 2, 7), 0);
  cr_expect_eq(pool_find_hashed(&pool, "cd", 2, 7), NONE);
  cr_expect_eq(pool_find_hashed(&pool, "ab", 2, 7), 0);
  pool_free(&pool);
}

Test(pool, ids_and_text_survive_growth) {
  Pool pool = {0};
  const char *first = pool_keep(&pool, "first");
  for (int round = 0; round < 2; round++)
    for (uint32_t i = 1; i < 5000; i++)
      cr_assert_eq(pool_intern(&pool, &i, sizeof i), i);
  cr_expect_eq(pool_keep(&pool, "first"), first);
  pool_free(&pool);
}

Test(sort, is_stable_on_any_mix_of_runs) {
  Random random = {1};
  for (size_t count = 0; count < 300; count++) {
    int64_t values[300];
    for (size_t i = 0; i < count; i++)
      values[i] =
          i && random_below(&random, count % 7 + 1) ? values[i - 1] + 1 : (int64_t)random_below(&random, 20);
    uint32_t *rows = rows_in_order(count);
    sort_rows_by(rows, count, values);
    for (size_t i = 1; i < count; i++)
      cr_assert(values[rows[i - 1]] < values[rows[i]] ||
                (values[rows[i - 1]] == values[rows[i]] && rows[i - 1] < rows[i]));
    free(rows);
  }
}

static jmp_buf escape;

static void leave(void) {
  longjmp(escape, 1);
}

Test(memory, a_size_that_overflows_calls_the_handler) {
  memory_on_exhaustion(leave);
  if (setjmp(escape) == 0) {
    keep(memory_zeroed(SIZE_MAX / 2, 8));
    cr_assert_fail("the allocation returned");
  }
}

Test(text, a_needle_is_found_in_any_letter_case) {
  cr_expect(contains_any("nncclKernel", "rccl|NCCLk"));
  cr_expect(contains_any("c10::BFloat16", "16"));
  cr_expect_not(contains_any("a ncc", "nccl|rccl"));
}

Test(text, replaces_each_bad_byte_and_spells_out_controls) {
  Buffer valid = {0}, shown = {0};
  cr_expect_not(buffer_add_utf8(&valid, slice_of("a\xFF\xED\xA0\x80\xC3\xA9\x1B\xC2\x9B")));
  buffer_add_printable(&shown, buffer_text(&valid));
  expect_text(buffer_text(&shown),
              "a" REPLACEMENT_CHARACTER REPLACEMENT_CHARACTER REPLACEMENT_CHARACTER REPLACEMENT_CHARACTER
              "\xC3\xA9\\x1b\\x9b");
  cr_expect_eq(text_width("\xE6\xA8\xA1"
                          "a",
                          SIZE_MAX, NULL),
               3);
  vec_free(&valid);
  vec_free(&shown);
}
