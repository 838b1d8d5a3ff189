// Drives the real programs. Each test runs in a folder of its own, with the programs on its PATH, and with
// $DATA for tests/data and $SOURCE for the checkout.
#pragma once

#include "base/text.h"

#include <criterion/criterion.h>

// The text lasts as long as the test.
typedef struct {
  const char *command;
  int code;
  const char *out, *err;
} Result;

Result run(const char *format, ...) PRINTF_LIKE(1);
const char *text_of(const char *format, ...) PRINTF_LIKE(1);
void write_file(const char *name, const char *text);
const char *read_file(const char *path);
// Keeps a block until the test ends.
void *keep(void *block);

// Both return the output.
const char *expect_code(Result result, int code, const char *in_message);
#define OUTPUT(...) expect_code(run(__VA_ARGS__), 0, "")
#define REFUSES(in_message, ...) expect_code(run(__VA_ARGS__), 2, in_message)

void expect_text(const char *actual, const char *expected);
void expect_holds(const char *actual, const char *part);

// A sanitizer cannot start under ulimit -v.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#define WITHIN_1_GB ""
#else
#define IS_SANITIZED 0
#define WITHIN_1_GB "ulimit -v 1000000; "
#endif
