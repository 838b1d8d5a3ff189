#include "render/step_charts.h"

#include "base/sort.h"
#include "model/records.h"
#include "model/report.h"
#include "model/results.h"
#include "model/step_type.h"
#include "render/bar_charts.h"
#include "render/html.h"

enum { MOST_STEPS = 12 };

// The columns whose times add up to a row's.
typedef struct {
  struct {
    size_t column;
    const char *colour, *name;
  } parts[PHASE_COUNT];
  size_t count;
} Stacking;

static const Stacking BY_DEVICE_WORK = {{{STEP_COMPUTE, "compute", "Compute"},
                                         {STEP_EXPOSED_COMM, "communication", "Exposed communication"},
                                         {STEP_EXPOSED_COPY, "copy", "Exposed copies"},
                                         {STEP_IDLE, "idle", "GPU idle"}},
                                        4};

static Stacking by_phase(size_t first_column) {
  Stacking stacking = {.count = PHASE_COUNT};
  for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
    stacking.parts[phase].column = first_column + phase;
    stacking.parts[phase].colour = stacking.parts[phase].name = PHASE_NAMES[phase];
  }
  return stacking;
}

static double total_of(const Table *table, size_t column) {
  return (double)or_zero(table_sum(table, column));
}

static void add_stacked_bar(Buffer *out, const Stacking *stacking, const Cell *row, int64_t whole,
                            int64_t scale) {
  double from = 0;
  begin_track(out);
  for (size_t i = 0; i < stacking->count; i++) {
    double length = (double)or_zero(row[stacking->parts[i].column].number);
    add_segment(out, stacking->parts[i].colour, from, length, (double)scale);
    from += length;
  }
  if (from == 0)
    add_segment(out, "total", 0, (double)whole, (double)scale);
  end_track(out, "", (double)whole, BLANK);
}

static int64_t highest_of(const Table *table, size_t column) {
  int64_t highest = 0;
  for (size_t row = 0; row < table->row_count; row++)
    highest = max_i64(highest, table_row(table, row)[column].number);
  return highest;
}

static void add_step_label(Buffer *out, const Cell *step) {
  buffer_add(out, "<span class=label>");
  if (step[STEP_RANK].number != BLANK)
    buffer_printf(out, "rank %jd, ", (intmax_t)step[STEP_RANK].number);
  if (step[STEP_NUMBER].number != BLANK)
    buffer_printf(out, "step %jd", (intmax_t)step[STEP_NUMBER].number);
  buffer_add(out, step[STEP_NUMBER].number == BLANK ? "whole trace</span>" : "</span>");
}

static bool is_earlier_step(const void *steps, uint32_t a, uint32_t b) {
  return table_row(steps, a)[STEP_NUMBER].number < table_row(steps, b)[STEP_NUMBER].number;
}

// Where there are too many, each bar is the slowest among the ranks and runs of some successive steps.
static Rows choose_steps(const Table *steps) {
  Rows chosen = {rows_in_order(steps->row_count), steps->row_count, steps->row_count};
  if (chosen.count <= MOST_STEPS)
    return chosen;
  uint32_t *rows = chosen.items;
  size_t group = (steps->row_count + MOST_STEPS - 1) / MOST_STEPS;
  sort_rows(rows, steps->row_count, is_earlier_step, steps);
  chosen.count = 0;
  for (size_t first = 0, end; first < steps->row_count; first = end) {
    uint32_t slowest = rows[first];
    for (end = first + 1;
         end < steps->row_count && (end < first + group || !is_earlier_step(steps, rows[end - 1], rows[end]));
         end++)
      if (table_row(steps, rows[end])[STEP_WALL].number > table_row(steps, slowest)[STEP_WALL].number)
        slowest = rows[end];
    rows[chosen.count++] = slowest;
  }
  return chosen;
}

void add_step_chart(Buffer *out, const Table *steps) {
  Stacking stacking = table_column_is_blank(steps, STEP_IDLE) ? by_phase(STEP_DATA) : BY_DEVICE_WORK;
  Rows chosen = choose_steps(steps);
  int64_t scale = highest_of(steps, STEP_WALL);
  buffer_add(out, "<p class=legend>");
  for (size_t i = 0; i < stacking.count; i++)
    add_legend_share(out, stacking.parts[i].colour, stacking.parts[i].name,
                     total_of(steps, stacking.parts[i].column), total_of(steps, STEP_WALL));
  if (chosen.count < steps->row_count)
    buffer_printf(out, "<span>Each bar is the slowest of about %zu.</span>",
                  (steps->row_count + chosen.count - 1) / chosen.count);
  buffer_add(out, "</p><div class=bars>\n");
  vec_each (row, &chosen) {
    const Cell *step = table_row(steps, *row);
    add_step_label(out, step);
    add_stacked_bar(out, &stacking, step, step[STEP_WALL].number, scale);
  }
  buffer_add(out, "</div>\n");
  vec_free(&chosen);
}

// A single type has room for its times in the legend.
static void add_phase_legend(Buffer *out, const Table *types) {
  Buffer text = {0};
  buffer_add(out, "<p class=legend>");
  for (Phase phase = 0; phase < PHASE_COUNT; phase++, text.count = 0) {
    double time = total_of(types, TYPES_FIRST_PHASE + phase);
    buffer_printf(&text, "%s ", PHASE_NAMES[phase]);
    if (types->row_count == 1)
      add_duration(&text, time);
    if (time > 0)
      add_legend_key(out, PHASE_NAMES[phase], buffer_text(&text));
  }
  buffer_add(out, "</p>");
  vec_free(&text);
}

void add_phase_chart(Buffer *out, const Table *types) {
  if (types->row_count == 0 || (types->row_count == 1 && table_column_is_blank(types, TYPES_FIRST_PHASE)))
    return;
  Stacking stacking = by_phase(TYPES_FIRST_PHASE);
  int64_t scale = highest_of(types, TYPES_MEAN);
  buffer_add(out, "<h3>The mean step of each type, by phase</h3>");
  add_phase_legend(out, types);
  buffer_add(out, "<div class=bars id=phases>\n");
  for (size_t row = 0; row < types->row_count; row++) {
    const Cell *type = table_row(types, row);
    buffer_printf(out, "<span class=label>%jd ", (intmax_t)type[TYPES_STEPS].number);
    add_label(out, type[TYPES_NAME].text ? type[TYPES_NAME].text : "untyped");
    buffer_printf(out, " step%s</span>", plural((size_t)type[TYPES_STEPS].number));
    add_stacked_bar(out, &stacking, type, type[TYPES_MEAN].number, scale);
  }
  buffer_add(out, "</div>\n");
}
