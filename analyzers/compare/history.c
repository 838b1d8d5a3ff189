#include "analyzers/compare/history.h"

#include "analyzers/compare/history_causes.h"
#include "analyzers/compare/levels.h"
#include "model/history.h"

static const Column CHANGE_COLUMNS[] = {
    {"file", COLUMN_TEXT, SHOWN},   {"metric", COLUMN_TEXT, SHOWN},        {"before", COLUMN_COUNT, SHOWN},
    {"after", COLUMN_COUNT, SHOWN}, {"change_pct", COLUMN_PERCENT, SHOWN}, {"cause", COLUMN_TEXT, SHOWN},
    {"unit", COLUMN_TEXT, MINOR},   {"step_type", COLUMN_TEXT, MINOR}};

static const Column POINT_COLUMNS[] = {
    {"series", COLUMN_TEXT, SHOWN},   {"is_memory", COLUMN_INTEGER, SHOWN},
    {"file", COLUMN_TEXT, SHOWN},     {"value", COLUMN_INTEGER, SHOWN},
    {"level", COLUMN_INTEGER, SHOWN}, {"change_pct", COLUMN_PERCENT, SHOWN},
    {"cause", COLUMN_TEXT, SHOWN}};

// The baselines that have one type of step.
typedef struct {
  const char *type; // NULL if it is the only one
  Vec(const RunSet *) sides;
  Vec(const char *) files;
  Vec(size_t) runs;
  Evidence evidence;
  bool has_evidence;
  double least; // change, as a logarithm
  Table *changes;
  Report *report;
} Line;

typedef struct {
  const char *metric, *title;
  bool is_memory;
  Levels levels;
} Track;

static Levels levels_of_figure(const Line *line, RunFigure figure) {
  Vec(double) values = {0};
  vec_each (side, &line->sides)
    for (size_t run = 0; run < (*side)->runs.count; run++)
      vec_push(&values, run_figure(*side, run, figure));
  Levels levels = levels_of(values.items, line->runs.items, line->runs.count);
  vec_free(&values);
  return levels;
}

static size_t next_cut(const double *fitted, size_t from, size_t count) {
  size_t cut = from + 1;
  while (cut < count && fitted[cut] == fitted[from])
    cut++;
  return cut;
}

static int64_t cell_figure(const Track *track, double logarithm) {
  return fixed_point(round(exp(logarithm)), track->is_memory ? COUNT_UNIT : 1);
}

static void add_change(const Line *line, const Track *track, Stretches around, const double *fitted,
                       Cell *point) {
  double before = fitted[around.first], after = fitted[around.cut];
  Buffer cause = {0};
  add_history_cause(line->sides.items, line->has_evidence ? &line->evidence : NULL, around, track->is_memory,
                    exp(after) - exp(before), &cause);
  Cell *row = table_add_row(line->changes);
  row[HISTORY_FILE] = table_text(line->changes, line->files.items[around.cut]);
  row[HISTORY_METRIC].text = track->metric;
  row[HISTORY_BEFORE].number = cell_figure(track, before);
  row[HISTORY_AFTER].number = cell_figure(track, after);
  row[HISTORY_CHANGE].number = fixed_point(expm1(after - before), 10000);
  row[HISTORY_CAUSE] = table_text(line->changes, cause.count ? buffer_text(&cause) : NULL);
  row[HISTORY_UNIT].text = track->is_memory ? "bytes" : "us";
  row[HISTORY_STEP_TYPE].text = line->type;
  point[POINT_CHANGE] = row[HISTORY_CHANGE];
  point[POINT_CAUSE] = table_text(&line->report->sections[0].table, row[HISTORY_CAUSE].text);
  if (around.cut + 1 == line->sides.count)
    notes_add(&line->report->notes, "%s is the last baseline, so its change has yet to show that it lasts",
              line->files.items[around.cut]);
  vec_free(&cause);
}

static void add_overall_change(const Line *line, const char *title, const Track *track, double first,
                               double last) {
  Buffer *out = &line->report->headline;
  buffer_printf(out, "%s%s ", out->count ? " " : "", title);
  if (first != last) {
    buffer_add(out, "went from ");
    (track->is_memory ? add_byte_count : add_duration)(out, first);
  }
  buffer_add(out, first == last ? "stayed at " : " to ");
  (track->is_memory ? add_byte_count : add_duration)(out, last);
  if (first != last)
    buffer_printf(out, " (%+.1f%%)", 100 * (last / first - 1));
  buffer_add(out, ".");
}

// `finer` names the changes that are not also in `alike`. Both may be NULL.
static void add_track(const Line *line, const Track *track, const double *fitted, const Track *finer,
                      const double *alike) {
  Table *points = &line->report->sections[0].table;
  size_t count = line->sides.count;
  Buffer title = {0};
  buffer_add(&title, track->title);
  if (line->type)
    buffer_printf(&title, " in %s steps", line->type);
  Stretches around = {0};
  for (size_t i = 0; i < count; i++) {
    Cell *point = table_add_row(points);
    if (i == around.end) {
      around = (Stretches){around.cut, i, next_cut(fitted, i, count)};
      if (i > 0 && fabs(fitted[i] - fitted[i - 1]) >= line->least)
        add_change(line, finer && alike[i] == alike[i - 1] ? finer : track, around, fitted, point);
    }
    point[POINT_SERIES] = table_text(points, buffer_text(&title));
    point[POINT_IS_MEMORY].number = track->is_memory;
    point[POINT_FILE] = table_text(points, line->files.items[i]);
    point[POINT_VALUE].number = fixed_point(exp(track->levels.logs[i]), 1);
    point[POINT_LEVEL].number = fixed_point(exp(fitted[i]), 1);
  }
  add_overall_change(line, buffer_text(&title), track, exp(fitted[0]), exp(fitted[count - 1]));
  vec_free(&title);
}

static void follow(const Line *line, Track *track) {
  double *fitted = levels_fit(&track->levels, line->least);
  add_track(line, track, fitted, NULL, NULL);
  free(fitted);
}

// Calibration finds smaller changes, but takes a change of most rows for the machine's. So what it took out
// is followed too, with the plain figure's noise, and added back.
static void follow_calibrated(const Line *line, const Track *plain, Track *calibrated) {
  size_t count = line->sides.count;
  Levels slowness = {count, NEW_ARRAY(double, count), plain->levels.noise, NEW_ZEROED(bool, count)};
  for (size_t i = 0; i < count; i++)
    slowness.logs[i] = plain->levels.logs[i] - calibrated->levels.logs[i];
  double *fitted = levels_fit(&calibrated->levels, line->least), *alike = levels_fit(&slowness, line->least);
  for (size_t i = 0; i < count; i++)
    fitted[i] += alike[i];
  add_track(line, plain, fitted, calibrated, alike);
  free(fitted);
  free(alike);
  levels_free(&slowness);
}

static void follow_time(const Line *line) {
  static const double MUCH_STEADIER = 0.6;
  Track mean = {"step_wall", "Step time", false, levels_of_figure(line, RUN_WALL)};
  if (line->has_evidence) {
    double *values = evidence_calibrated_step(&line->evidence);
    Track quiet = {"step_quiet", "Quiet step time", false,
                   levels_of(line->evidence.quiet, line->runs.items, line->runs.count)};
    Track calibrated = {"step_calibrated", NULL, false,
                        levels_of(values, line->runs.items, line->runs.count)};
    Track *plain = quiet.levels.noise < MUCH_STEADIER * mean.levels.noise ? &quiet : &mean;
    if (calibrated.levels.noise < MUCH_STEADIER * plain->levels.noise)
      follow_calibrated(line, plain, &calibrated);
    else
      follow(line, plain);
    free(values);
    levels_free(&quiet.levels);
    levels_free(&calibrated.levels);
  } else {
    follow(line, &mean);
  }
  levels_free(&mean.levels);
}

static bool is_always_recorded(const Line *line, RunFigure figure) {
  vec_each (side, &line->sides)
    if (!(run_set_mean(*side, figure) > 0))
      return false;
  return true;
}

static void follow_memory(const Line *line) {
  bool on_device = is_always_recorded(line, RUN_PEAK_DEVICE_MEM);
  if (!on_device && !is_always_recorded(line, RUN_PEAK_CPU_MEM))
    return;
  Track track = {on_device ? "peak_device_memory" : "peak_cpu_memory",
                 on_device ? "Peak device memory" : "Peak CPU memory", true,
                 levels_of_figure(line, on_device ? RUN_PEAK_DEVICE_MEM : RUN_PEAK_CPU_MEM)};
  follow(line, &track);
  levels_free(&track.levels);
}

// A baseline that knows no types, such as one of version 1, goes with the last one's main type.
static const RunSet *side_of(const HistoryEntry *entry, StepType type, StepType main_type) {
  const RunSet *sides = entry->runs->of_type;
  bool is_untyped = run_sets_main_type(entry->runs) == TYPE_UNKNOWN;
  const RunSet *side = !is_untyped ? &sides[type] : type == main_type ? &sides[TYPE_UNKNOWN] : NULL;
  return side && side->runs.count > 0 ? side : NULL;
}

static void gather(Line *line, const HistoryEntry *entries, size_t count, StepType type) {
  StepType main_type = run_sets_main_type(entries[count - 1].runs);
  for (size_t i = 0; i < count; i++) {
    const RunSet *side = side_of(&entries[i], type, main_type);
    if (side) {
      vec_push(&line->sides, side);
      vec_push(&line->files, entries[i].file);
      vec_push(&line->runs, side->runs.count);
    }
  }
}

void history_of(const HistoryEntry *entries, size_t count, double threshold, Table *changes, Report *report) {
  table_add_columns(changes, CHANGE_COLUMNS, COUNT_OF(CHANGE_COLUMNS));
  report_add_section(report, "points", NULL, POINT_COLUMNS, COUNT_OF(POINT_COLUMNS));
  Line lines[STEP_TYPE_COUNT];
  size_t types = 0;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    lines[type] =
        (Line){step_type_word(type), .least = log1p(threshold), .changes = changes, .report = report};
    gather(&lines[type], entries, count, type);
    types += lines[type].sides.count > 0;
  }
  for (Line *line = lines; line < lines + STEP_TYPE_COUNT; line++) {
    line->type = types > 1 ? line->type : NULL;
    if (line->sides.count > 1) {
      line->has_evidence = evidence_of(line->sides.items, line->sides.count, &line->evidence, &report->notes);
      follow_time(line);
      follow_memory(line);
    }
    evidence_free(&line->evidence);
    vec_free(&line->sides);
    vec_free(&line->files);
    vec_free(&line->runs);
  }
  buffer_printf(&report->headline, "%s%zu baselines have %zu lasting change%s.",
                report->headline.count ? " " : "", count, changes->row_count, plural(changes->row_count));
  buffer_text(&report->headline);
}
