#include "render/bar_charts.h"

#include "model/advice.h"
#include "model/breakdown.h"
#include "model/report.h"
#include "model/results.h"
#include "render/html.h"

enum { MOST_NAMES = 8, MOST_CLASSES = 16, TIMINGS_WALL = TIMINGS_FIRST_FIGURE + FIGURE_WALL };

#define THE_REST "all the others"

static void add_bar_label(Buffer *out, const char *label) {
  buffer_add(out, "<span class=label>");
  add_op_label(out, label);
  buffer_add(out, "</span>");
}

void begin_track(Buffer *out) {
  buffer_add(out, "<span class=track>");
}

void add_segment(Buffer *out, const char *colour, double from, double length, double scale) {
  if (length <= 0)
    return;
  buffer_printf(out, "<i class=%s style=\"left:%.2f%%;width:%.2f%%\" title=\"", colour,
                css_percent(from, scale), css_percent(length, scale));
  add_duration(out, length);
  buffer_add(out, "\"></i>");
}

void end_track(Buffer *out, const char *sign, double time, int64_t share) {
  buffer_printf(out, "</span><span class=figure>%s", sign);
  add_duration(out, time);
  if (share != BLANK)
    buffer_printf(out, " <small>%.1f%%</small>", (double)share / 100);
  buffer_add(out, "</span>\n");
}

static void add_bar(Buffer *out, const char *label, const char *colour, double time, double scale,
                    int64_t share) {
  add_bar_label(out, label);
  begin_track(out);
  add_segment(out, colour, 0, time, scale);
  end_track(out, "", time, share);
}

static double time_in(const Table *table, size_t row, size_t column) {
  return row < table->row_count ? (double)or_zero(table_row(table, row)[column].number) : 0;
}

// The first rows of a table that is sorted by a column, which get a bar each, and the sum of the others.
typedef struct {
  size_t count;
  double rest, whole, scale;
} Leaders;

static Leaders find_leaders(const Table *table, size_t column, size_t most) {
  Leaders leaders = {.whole = (double)or_zero(table_sum(table, column))};
  leaders.rest = leaders.whole;
  while (leaders.count < most && time_in(table, leaders.count, column) != 0)
    leaders.rest -= time_in(table, leaders.count++, column);
  leaders.scale = fmax(time_in(table, 0, column), leaders.rest);
  return leaders;
}

static void add_leader(Buffer *out, Leaders leaders, const char *label, const char *colour, double time) {
  add_bar(out, label, colour, time, leaders.scale, fixed_point(time / leaders.whole, 10000));
}

static void end_leaders(Buffer *out, Leaders leaders) {
  if (leaders.rest > 0)
    add_leader(out, leaders, THE_REST, "total", leaders.rest);
  buffer_add(out, "</div>\n");
}

void add_wall_chart(Buffer *out, const Table *timings) {
  Leaders leaders = find_leaders(timings, TIMINGS_WALL, MOST_NAMES);
  buffer_add(out, "<div class=\"bars named\">\n");
  for (size_t row = 0; row < leaders.count; row++)
    add_leader(out, leaders, table_row(timings, row)[TIMINGS_NAME].text, "compute",
               time_in(timings, row, TIMINGS_WALL));
  end_leaders(out, leaders);
}

void add_class_chart(Buffer *out, const Table *classes) {
  Leaders leaders = find_leaders(classes, CLASS_ROW_TOTAL, MOST_CLASSES);
  buffer_add(out, "<div class=\"bars named\" id=classes>\n");
  for (size_t row = 0; row < leaders.count; row++) {
    const char *name = table_row(classes, row)[CLASS_ROW_NAME].text;
    KernelClass class;
    bool is_built_in = class_find(NULL, slice_of(name), &class);
    add_leader(out, leaders, name, class_name(NULL, is_built_in ? class : CLASS_OTHER),
               time_in(classes, row, CLASS_ROW_TOTAL));
  }
  end_leaders(out, leaders);
}

static const char *colour_of_bound(const char *name) {
  Bound bound = 0;
  while (bound + 1 < BOUND_COUNT && compare_text(name, BOUND_NAMES[bound]) != 0)
    bound++;
  return BOUND_NAMES[bound];
}

void add_path_chart(Buffer *out, const Table *path) {
  Leaders leaders = find_leaders(path, PATH_TIME, MOST_NAMES);
  buffer_add(out, "<p class=legend>");
  for (Bound bound = 0; bound < BOUND_COUNT; bound++) {
    double time = 0;
    for (size_t row = 0; row < path->row_count; row++)
      if (compare_text(table_row(path, row)[PATH_BOUND].text, BOUND_NAMES[bound]) == 0)
        time += time_in(path, row, PATH_TIME);
    add_legend_share(out, BOUND_NAMES[bound], BOUND_NAMES[bound], time, leaders.whole);
  }
  buffer_add(out, "</p><div class=\"bars named\">\n");
  for (size_t row = 0; row < leaders.count; row++) {
    const Cell *part = table_row(path, row);
    const char *name = part[part[PATH_SHORT_NAME].text ? PATH_SHORT_NAME : PATH_NAME].text;
    add_leader(out, leaders, strcmp(name, IDLE_ROW) == 0 ? OUTSIDE_OPS : name,
               colour_of_bound(part[PATH_BOUND].text), time_in(path, row, PATH_TIME));
  }
  end_leaders(out, leaders);
}

static bool gains_something(const Table *whatif, size_t row) {
  enum { LEAST_SHARE = 10 }; // hundredths of a percent
  return time_in(whatif, row, WHATIF_DELTA_PCT) <= -LEAST_SHARE;
}

bool add_gain_chart(Buffer *out, const Table *whatif) {
  if (!gains_something(whatif, 0))
    return false;
  buffer_add(out, "<p class=legend>");
  add_legend_key(out, "idle", "What remains");
  add_legend_key(out, "faster", "Gain");
  buffer_add(out, "</p><div class=\"bars named\" id=gains>\n");
  for (size_t row = 0; gains_something(whatif, row); row++) {
    const Cell *change = table_row(whatif, row);
    double before = time_in(whatif, row, WHATIF_BEFORE), after = time_in(whatif, row, WHATIF_AFTER);
    add_bar_label(out, change[WHATIF_CHANGE].text);
    begin_track(out);
    add_segment(out, "idle", 0, after, before);
    add_segment(out, "faster", after, before - after, before);
    end_track(out, "", before - after, -change[WHATIF_DELTA_PCT].number);
  }
  buffer_add(out, "</div>\n");
  return true;
}

void add_waterfall(Buffer *out, const Table *diff) {
  Leaders leaders = find_leaders(diff, DIFF_DELTA, MOST_NAMES);
  double changes[MOST_NAMES + 1], before = (double)or_zero(table_sum(diff, DIFF_BEFORE)), level = before,
                                  scale = before;
  size_t count = leaders.count + (leaders.rest != 0);
  for (size_t row = 0; row < count; row++) {
    changes[row] = row < leaders.count ? time_in(diff, row, DIFF_DELTA) : leaders.rest;
    scale = fmax(scale, level += changes[row]);
  }
  buffer_add(out, "<p class=legend>");
  add_legend_key(out, "slower", "Slower");
  add_legend_key(out, "faster", "Faster");
  buffer_add(out, "</p><div class=\"bars named\" id=waterfall>\n");
  add_bar(out, "Before", "total", level = before, scale, BLANK);
  for (size_t row = 0; row < count; level += changes[row++]) {
    bool is_slower = changes[row] > 0;
    add_bar_label(out, row < leaders.count ? table_row(diff, row)[DIFF_NAME].text : THE_REST);
    begin_track(out);
    add_segment(out, is_slower ? "slower" : "faster", fmin(level, level + changes[row]), fabs(changes[row]),
                scale);
    end_track(out, is_slower ? "+" : "", changes[row], BLANK);
  }
  add_bar(out, "After", "total", level, scale, BLANK);
  buffer_add(out, "</div>\n");
}
