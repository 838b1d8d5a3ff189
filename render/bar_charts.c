#include "render/bar_charts.h"

#include "model/report.h"
#include "render/html.h"

enum { MOST_STEPS = 16, MOST_NAMES = 8 };

static void begin_bar(Buffer *out, const char *label) {
  buffer_add(out, "<span class=label>");
  add_label(out, label);
  buffer_add(out, "</span><span class=track>");
}

static void add_segment(Buffer *out, const char *class, double from, double length, double scale) {
  buffer_printf(out, "<i class=%s style=\"left:%.2f%%;width:%.2f%%\" title=\"", class,
                css_percent(from, scale), css_percent(length, scale));
  add_duration(out, length);
  buffer_add(out, "\"></i>");
}

static void end_bar(Buffer *out, const char *sign, double time) {
  buffer_printf(out, "</span><span class=figure>%s", sign);
  add_duration(out, time);
  buffer_add(out, "</span>\n");
}

static double time_in(const Table *table, size_t row, const char *column) {
  return (double)or_zero(table_cell(table, row, column).number);
}

static double total_of(const Table *table, const char *column) {
  return (double)or_zero(table_sum(table, table_find_column(table, slice_of(column))));
}

static const struct {
  const char *column, *class, *name;
} STEP_PARTS[] = {{"compute_us", "compute", "Compute"},
                  {"exposed_comm_us", "comm", "Exposed communication"},
                  {"exposed_copy_us", "copy", "Exposed copies"},
                  {"idle_us", "idle", "GPU idle"}};

static size_t slowest_step(const Table *steps, size_t first, size_t end) {
  size_t slowest = first;
  for (size_t row = first; row < end && row < steps->row_count; row++)
    slowest = time_in(steps, row, "wall_us") > time_in(steps, slowest, "wall_us") ? row : slowest;
  return slowest;
}

static void add_step(Buffer *out, const Table *steps, size_t row, double scale) {
  int64_t rank = table_cell(steps, row, "rank").number, step = table_cell(steps, row, "step").number;
  Buffer label = {0};
  if (rank != BLANK)
    buffer_printf(&label, "rank %jd, ", (intmax_t)rank);
  if (step != BLANK)
    buffer_printf(&label, "step %jd", (intmax_t)step);
  buffer_add(&label, step == BLANK ? "whole trace" : "");
  begin_bar(out, buffer_text(&label));
  vec_free(&label);
  double from = 0, wall = time_in(steps, row, "wall_us");
  for (size_t i = 0; i < COUNT_OF(STEP_PARTS); i++) {
    double length = time_in(steps, row, STEP_PARTS[i].column);
    if (length > 0)
      add_segment(out, STEP_PARTS[i].class, from, length, scale);
    from += length;
  }
  if (from == 0) // there is no device
    add_segment(out, "compute", 0, wall, scale);
  end_bar(out, "", wall);
}

void add_step_chart(Buffer *out, const Table *steps) {
  size_t group = (steps->row_count + MOST_STEPS - 1) / MOST_STEPS;
  double scale = time_in(steps, slowest_step(steps, 0, steps->row_count), "wall_us");
  buffer_add(out, "<p class=legend>");
  for (size_t i = 0; i < COUNT_OF(STEP_PARTS); i++) {
    double share = css_percent(total_of(steps, STEP_PARTS[i].column), total_of(steps, "wall_us"));
    if (share > 0)
      buffer_printf(out, "<span><i class=%s></i>%s %.1f%%</span>", STEP_PARTS[i].class, STEP_PARTS[i].name,
                    share);
  }
  if (group > 1)
    buffer_printf(out, "<span>Each bar is the slowest of %zu steps.</span>", group);
  buffer_add(out, "</p><div class=bars>\n");
  for (size_t first = 0; first < steps->row_count; first += group)
    add_step(out, steps, slowest_step(steps, first, first + group), scale);
  buffer_add(out, "</div>\n");
}

// How many of the first rows get a bar of their own; `rest` gets the sum of the others.
static size_t count_named_rows(const Table *table, const char *column, double *rest) {
  size_t count = 0;
  *rest = total_of(table, column);
  for (; count < min_size(table->row_count, MOST_NAMES) && time_in(table, count, column) != 0; count++)
    *rest -= time_in(table, count, column);
  return count;
}

static const char *name_or_rest(const Table *table, size_t row, size_t named) {
  return row < named ? table_cell(table, row, "name").text : "all the others";
}

void add_wall_chart(Buffer *out, const Table *timings) {
  double rest;
  size_t named = count_named_rows(timings, "wall_us", &rest);
  buffer_add(out, "<div class=\"bars named\">\n");
  for (size_t row = 0; row < named + (rest > 0); row++) {
    double time = row < named ? time_in(timings, row, "wall_us") : rest;
    begin_bar(out, name_or_rest(timings, row, named));
    add_segment(out, row < named ? "compute" : "total", 0, time, fmax(time_in(timings, 0, "wall_us"), rest));
    end_bar(out, "", time);
  }
  buffer_add(out, "</div>\n");
}

static void add_total(Buffer *out, const char *label, double time, double scale) {
  begin_bar(out, label);
  add_segment(out, "total", 0, time, scale);
  end_bar(out, "", time);
}

void add_waterfall(Buffer *out, const Table *diff) {
  double changes[MOST_NAMES + 1], rest, before = total_of(diff, "before_us"), level = before, scale = before;
  size_t named = count_named_rows(diff, "delta_us", &rest), count = named + (rest != 0);
  for (size_t row = 0; row < count; row++) {
    changes[row] = row < named ? time_in(diff, row, "delta_us") : rest;
    scale = fmax(scale, level += changes[row]);
  }
  buffer_add(out, "<p class=legend><span><i class=slower></i>Slower</span><span><i class=faster></i>Faster"
                  "</span></p><div class=\"bars named\" id=waterfall>\n");
  add_total(out, "Before", level = before, scale);
  for (size_t row = 0; row < count; level += changes[row++]) {
    bool is_slower = changes[row] > 0;
    begin_bar(out, name_or_rest(diff, row, named));
    add_segment(out, is_slower ? "slower" : "faster", fmin(level, level + changes[row]), fabs(changes[row]),
                scale);
    end_bar(out, is_slower ? "+" : "", changes[row]);
  }
  add_total(out, "After", level, scale);
  buffer_add(out, "</div>\n");
}
