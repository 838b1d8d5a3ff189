// Exact decimal numbers. Times are integer nanoseconds from the input's text to the output's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// "Not recorded" or "does not apply", which is never the same as zero.
#define BLANK INT64_MIN
// The index of nothing.
#define NONE UINT32_MAX

enum { NUMBER_TEXT_SIZE = 32 };

// Reads all of [begin, end) as a decimal with an optional sign and exponent, times 10^scale, rounded half
// away from zero. Fails on other text and on overflow.
bool decimal_parse(const char *begin, const char *end, int scale, int64_t *value);

// Writes value / 10^decimals, with a terminator, into NUMBER_TEXT_SIZE bytes. Returns the length.
size_t decimal_format(char *out, int64_t value, int decimals, char point);

// value * multiplier / divisor, rounded. Blank if `value` or `divisor` is blank or `divisor` is 0.
int64_t scaled(int64_t value, int64_t multiplier, int64_t divisor);

// `value` times `unit`, rounded. Blank if that is no number or out of range.
int64_t fixed_point(double value, double unit);

// A share in hundredths of a percent.
static inline int64_t percent_of(int64_t part, int64_t whole) {
  return scaled(part, 10000, whole);
}

// Adds, sticking at INT64_MAX on overflow, so that one check of the result finds it.
static inline void add_to(int64_t *sum, int64_t amount) {
  if (__builtin_add_overflow(*sum, amount, sum) || *sum == BLANK)
    *sum = INT64_MAX;
}

// Adds figures of which either may be blank; the sum is blank only if both are.
static inline void add_recorded(int64_t *sum, int64_t amount) {
  if (*sum == BLANK)
    *sum = amount;
  else if (amount != BLANK)
    add_to(sum, amount);
}

static inline int64_t or_zero(int64_t value) {
  return value == BLANK ? 0 : value;
}

static inline int64_t min_i64(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline int compare_i64(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
