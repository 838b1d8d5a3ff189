#include "analyzers/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

// The regularized incomplete beta function, by the continued fraction of Abramowitz and Stegun, 26.5.8.
static double incomplete_beta(double a, double b, double x) {
  enum { TERMS = 200 };
  int sign;
  double fraction = 0;
  for (int term = TERMS; term >= 1; term--) {
    double m = floor(term / 2.0), numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    fraction = numerator * x / ((a + term - 1) * (a + term)) / (1 + fraction);
  }
  double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
  return exp(a * log(x) + b * log1p(-x) - log_beta) / a / (1 + fraction);
}

double t_upper_tail(double t, double degrees_of_freedom) {
  double a = degrees_of_freedom / 2, b = 0.5, x = degrees_of_freedom / (degrees_of_freedom + t * t);
  // The fraction converges quickly only on one side of the distribution's middle.
  double both_tails = x < (a + 1) / (a + b + 2) ? incomplete_beta(a, b, x) : 1 - incomplete_beta(b, a, 1 - x);
  return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

double t_critical(double tail, double degrees_of_freedom) {
  enum { HALVINGS = 45 };
  // Halving the angle whose tangent is t covers every t.
  double low = 0, high = M_PI_2;
  for (int i = 0; i < HALVINGS; i++) {
    double middle = (low + high) / 2;
    *(t_upper_tail(tan(middle), degrees_of_freedom) > tail ? &low : &high) = middle;
  }
  return degrees_of_freedom > 0 ? tan(high) : NAN;
}

static double mean_of(const double *values, size_t count, double *squares) {
  double mean = 0;
  for (size_t i = 0; i < count; i++)
    mean += values[i] / (double)count;
  for (size_t i = 0; i < count; i++)
    *squares += (values[i] - mean) * (values[i] - mean);
  return mean;
}

Difference difference_of_means(const double *first, size_t first_count, const double *second,
                               size_t second_count, double least_deviation) {
  double squares = 0, first_mean = mean_of(first, first_count, &squares);
  Difference result = {.difference = mean_of(second, second_count, &squares) - first_mean,
                       .degrees_of_freedom = (double)(first_count + second_count) - 2};
  result.deviation = result.degrees_of_freedom > 0 && !isnan(squares)
                         ? fmax(sqrt(squares / result.degrees_of_freedom), least_deviation)
                         : NAN;
  result.error = result.deviation * sqrt(1 / (double)first_count + 1 / (double)second_count);
  return result;
}

double difference_p_value(Difference difference) {
  return isnan(difference.error)
             ? NAN
             : t_upper_tail(difference.difference / difference.error, difference.degrees_of_freedom);
}

double difference_margin(Difference difference, double tail) {
  return isnan(difference.error) ? NAN : difference.error * t_critical(tail, difference.degrees_of_freedom);
}

size_t samples_needed(double effect, double deviation, double tail, size_t most) {
  for (size_t count = 2; count <= most; count++)
    if (t_upper_tail(effect / (deviation * sqrt(2 / (double)count)), 2 * (double)count - 2) < tail)
      return count;
  return 0;
}

int compare_reals(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double interquartile_mean(Weighted *values, size_t count) {
  qsort(values, count, sizeof *values, compare_reals); // each begins with its value
  double total = 0, below = 0, sum = 0;
  for (size_t i = 0; i < count; i++)
    total += values[i].weight;
  for (size_t i = 0; i < count; below += values[i++].weight)
    sum +=
        values[i].value * fmax(fmin(below + values[i].weight, 0.75 * total) - fmax(below, 0.25 * total), 0);
  return sum / (total / 2);
}
