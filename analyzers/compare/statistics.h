// The statistics behind diff's intervals and the gate.
#pragma once

#include <stddef.h>

// P(T > t) for Student's t.
double t_upper_tail(double t, double degrees_of_freedom);
// The t with that upper tail.
double t_critical(double tail, double degrees_of_freedom);

// A pooled two-sample t test.
typedef struct {
  double difference; // the second mean less the first
  double deviation;  // pooled; NaN with one value a side
  double error;      // of the difference
  double degrees_of_freedom;
} Difference;

Difference difference_of_means(const double *first, size_t first_count, const double *second,
                               size_t second_count, double least_deviation);
// The one-sided p value for "the second mean is larger". NaN with one value a side.
double difference_p_value(Difference difference);
// Half the width of the interval that leaves `tail` on each side.
double difference_margin(Difference difference, double tail);

// The values a side with which an effect of this size reaches the tail, or 0 if over `most` are needed.
size_t samples_needed(double effect, double deviation, double tail, size_t most);

typedef struct {
  double value, weight;
} Weighted;

// The mean of the middle half, by weight. It sorts the values.
double interquartile_mean(Weighted *values, size_t count);

// For qsort, of doubles.
int compare_reals(const void *a, const void *b);
