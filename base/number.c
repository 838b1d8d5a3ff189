#include "base/number.h"

#include <math.h>
#include <string.h>

static const char *skip_digits(const char *p, const char *end) {
  while (p < end && is_digit(*p))
    p++;
  return p;
}

static bool take_sign(const char **p, const char *end) {
  bool negative = *p < end && **p == '-';
  *p += *p < end && (**p == '-' || **p == '+');
  return negative;
}

static bool parse_exponent(const char *p, const char *end, int64_t *exponent) {
  *exponent = 0;
  if (p == end)
    return true;
  if (*p != 'e' && *p != 'E')
    return false;
  p++;
  bool negative = take_sign(&p, end);
  if (p == end || skip_digits(p, end) != end)
    return false;
  for (; p < end; p++)
    *exponent = min_i64(*exponent * 10 + (*p - '0'), INT32_MAX);
  *exponent = negative ? -*exponent : *exponent;
  return true;
}

static bool append_digit(int64_t *value, int digit) {
  return !__builtin_mul_overflow(*value, 10, value) && !__builtin_add_overflow(*value, digit, value);
}

bool decimal_parse(const char *begin, const char *end, int scale, int64_t *value) {
  bool negative = take_sign(&begin, end);
  const char *point = skip_digits(begin, end);
  bool has_point = point < end && *point == '.';
  const char *digits_end = has_point ? skip_digits(point + 1, end) : point;
  int64_t exponent;
  if (digits_end - begin == has_point || !parse_exponent(digits_end, end, &exponent))
    return false;

  int64_t result = 0, places_left = (point - begin) + exponent + scale;
  for (const char *p = begin; p < digits_end && places_left >= 0; p++) {
    if (*p == '.')
      continue;
    if (places_left-- > 0 ? !append_digit(&result, *p - '0')
                          : __builtin_add_overflow(result, *p >= '5', &result))
      return false;
  }
  for (; places_left > 0 && result != 0; places_left--)
    if (!append_digit(&result, 0))
      return false;
  *value = negative ? -result : result;
  return true;
}

size_t decimal_format(char *out, int64_t value, int decimals, char point) {
  char digits[2 * NUMBER_TEXT_SIZE] = "", *end = digits + NUMBER_TEXT_SIZE, *p = end;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  for (int place = 0; place < decimals; place++, rest /= 10)
    *--p = (char)('0' + rest % 10);
  if (decimals)
    *--p = point;
  do
    *--p = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0)
    *--p = '-';
  memcpy(out, p, NUMBER_TEXT_SIZE);
  return (size_t)(end - p);
}

int64_t scaled(int64_t value, int64_t multiplier, int64_t divisor) {
  if (value == BLANK || divisor == BLANK || divisor == 0)
    return BLANK;
  __int128 product = (__int128)value * multiplier, half = divisor / 2;
  __int128 result = (product + ((product < 0) == (divisor < 0) ? half : -half)) / divisor;
  return result > INT64_MAX || result <= INT64_MIN ? INT64_MAX : (int64_t)result;
}

int64_t fixed_point(double value, double unit) {
  return fabs(value * unit) < 9e18 ? llround(value * unit) : BLANK;
}
