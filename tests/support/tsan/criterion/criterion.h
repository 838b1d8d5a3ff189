// Criterion cannot start under ThreadSanitizer, so that build gets this stand-in for the few macros that
// its tests use.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void add_test(const char *name, void (*body)(void));
void note_failure(const char *file, int line, bool is_fatal);

#define Test(suite, name, ...)                                          \
  static void suite##_##name(void);                                     \
  __attribute__((constructor)) static void suite##_##name##_add(void) { \
    add_test(#suite "::" #name, suite##_##name);                        \
  }                                                                     \
  static void suite##_##name(void)

#define CHECK_THAT(holds, is_fatal, ...) \
  ((holds) ? (void)0 : (fprintf(stderr, " " __VA_ARGS__), note_failure(__FILE__, __LINE__, is_fatal)))

#define cr_assert(holds, ...) CHECK_THAT(holds, true, __VA_ARGS__)
#define cr_assert_not(holds, ...) cr_assert(!(holds), __VA_ARGS__)
#define cr_expect(holds, ...) CHECK_THAT(holds, false, __VA_ARGS__)
#define cr_expect_not(holds, ...) cr_expect(!(holds), __VA_ARGS__)
#define cr_expect_eq(a, b, ...) cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(strcmp(a, b) == 0, __VA_ARGS__)
