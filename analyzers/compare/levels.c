#include "analyzers/compare/levels.h"

#include "analyzers/compare/statistics.h"

#include <math.h>

static const double SIGNIFICANCE = 0.005;
static const double LEAST_DEVIATION = 0.003, USUAL_DEVIATION = 0.02;

// Baselines are recorded at different times, so they differ by more than their own runs say. Noise moves as
// far down as up, while changes mostly go one way: the quieter direction measures it.
static double deviation_between(const Levels *levels) {
  static const double OUTLIER = 4; // times the median move: that is a change, and no noise
  size_t count = levels->count - 1, usual = 0;
  double *sizes = NEW_ARRAY(double, count), squares[2] = {0};
  for (size_t i = 0; i < count; i++)
    sizes[i] = fabs(levels->logs[i + 1] - levels->logs[i]);
  qsort(sizes, count, sizeof *sizes, compare_reals);
  for (size_t i = 0; i < count; i++) {
    double move = levels->logs[i + 1] - levels->logs[i];
    if (fabs(move) <= OUTLIER * sizes[count / 2]) {
      squares[move > 0] += move * move;
      usual++;
    }
  }
  free(sizes);
  return sqrt(fmin(squares[0], squares[1]) / (double)usual);
}

Levels levels_of(const double *values, const size_t *runs, size_t count) {
  enum { ENOUGH_BASELINES = 8, FEWEST_BASELINES = 5 };
  Levels levels = {count, NEW_ZEROED(double, count), 0, NEW_ZEROED(bool, count)};
  double squares = 0, freedom = 0, mean_inverse = 0, tail = SIGNIFICANCE / (double)count;
  for (size_t i = 0; i < count; values += runs[i++]) {
    for (size_t run = 0; run < runs[i]; run++)
      levels.logs[i] += log(fmax(values[run], 1)) / (double)runs[i];
    for (size_t run = 0; run < runs[i]; run++)
      squares += pow(log(fmax(values[run], 1)) - levels.logs[i], 2);
    freedom += (double)runs[i] - 1;
    mean_inverse += 1 / (double)runs[i] / (double)count;
  }
  double within = freedom > 0                 ? fmax(sqrt(squares / freedom), LEAST_DEVIATION)
                  : count >= ENOUGH_BASELINES ? LEAST_DEVIATION
                                              : USUAL_DEVIATION;
  levels.noise = within * sqrt(mean_inverse) * t_critical(tail, freedom > 0 ? freedom : ENOUGH_BASELINES);
  if (count >= FEWEST_BASELINES)
    levels.noise = fmax(levels.noise, deviation_between(&levels) * t_critical(tail, (double)count));
  return levels;
}

void levels_free(Levels *levels) {
  free(levels->logs);
  free(levels->is_blip);
}

static double levels_mean(const Levels *levels, size_t first, size_t end) {
  double sum = 0, count = 0;
  for (size_t i = first; i < end; i++) {
    sum += levels->is_blip[i] ? 0 : levels->logs[i];
    count += !levels->is_blip[i];
  }
  return sum / count;
}

// Where each stretch begins, and then where the last one ends.
typedef Vec(size_t) Bounds;

// The cuts with the least squared error, when each costs as much as an error of the noise's size.
static Bounds best_bounds(const Levels *levels) {
  size_t end = levels->count;
  double *cost = NEW_ZEROED(double, end + 1);
  size_t *start = NEW_ZEROED(size_t, end + 1);
  for (size_t stop = 1; stop <= end; stop++) {
    double count = 0, mean = 0, squares = 0;
    cost[stop] = INFINITY;
    for (size_t i = stop; i-- > 0;) {
      if (levels->is_blip[i])
        continue;
      double gap = levels->logs[i] - mean;
      mean += gap / ++count;
      squares += gap * (levels->logs[i] - mean);
      double total = cost[i] + squares + levels->noise * levels->noise;
      start[stop] = total <= cost[stop] ? i : start[stop];
      cost[stop] = fmin(total, cost[stop]);
    }
  }
  size_t count = 1;
  for (size_t at = end; at > 0; at = start[at])
    count++;
  Bounds bounds = {0};
  vec_extend(&bounds, count, 0);
  for (size_t at = end; at > 0; at = start[at])
    bounds.items[--count] = at;
  free(cost);
  free(start);
  return bounds;
}

static double level_of(const Levels *levels, const Bounds *bounds, size_t stretch) {
  return levels_mean(levels, bounds->items[stretch], bounds->items[stretch + 1]);
}

static bool mark_blips(Levels *levels, const Bounds *bounds, double least) {
  bool found = false;
  for (size_t i = 1; i + 2 < bounds->count; i++) {
    if (bounds->items[i + 1] - bounds->items[i] > 1)
      continue;
    double last = level_of(levels, bounds, i - 1), own = level_of(levels, bounds, i),
           next = level_of(levels, bounds, i + 1);
    if ((own - last) * (own - next) > 0 &&
        fabs(next - last) < fmax(least, fmin(fabs(own - last), fabs(own - next)) / 2)) {
      found = levels->is_blip[bounds->items[i]] = true;
      i++; // the next stretch was this one's yardstick
    }
  }
  return found;
}

static void merge_small_changes(const Levels *levels, Bounds *bounds, double least) {
  for (;;) {
    size_t smallest = 0;
    double size = least;
    for (size_t i = 1; i + 1 < bounds->count; i++) {
      double change = fabs(level_of(levels, bounds, i) - level_of(levels, bounds, i - 1));
      smallest = change < size ? i : smallest;
      size = fmin(change, size);
    }
    if (smallest == 0)
      return;
    for (bounds->count--; smallest < bounds->count; smallest++)
      bounds->items[smallest] = bounds->items[smallest + 1];
  }
}

double *levels_fit(Levels *levels, double least) {
  Bounds bounds = best_bounds(levels);
  while (mark_blips(levels, &bounds, least)) {
    vec_free(&bounds);
    bounds = best_bounds(levels);
  }
  merge_small_changes(levels, &bounds, least);
  double *fitted = NEW_ZEROED(double, levels->count);
  for (size_t stretch = 0; stretch + 1 < bounds.count; stretch++) {
    double level = level_of(levels, &bounds, stretch);
    for (size_t i = bounds.items[stretch]; i < bounds.items[stretch + 1]; i++)
      fitted[i] = level;
  }
  vec_free(&bounds);
  return fitted;
}
