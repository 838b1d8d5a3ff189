#include "parsers/summary/baseline_file.h"

#include "model/baseline_format.h"
#include "model/trace.h"
#include "parsers/summary/fields.h"
#include "parsers/summary/quantity.h"

typedef struct {
  const Sheet *sheet;
  char decimal_mark;
  size_t columns[BASELINE_COLUMN_COUNT];
  Side *side;
  Vec(int64_t) numbers; // of the value in hand
} Reader;

bool sheets_are_baseline(const Sheets *sheets) {
  return sheets->delimiter && sheets->list.count > 0 &&
         sheet_find_column(sheets->list.items, "section") != SIZE_MAX &&
         sheet_find_column(sheets->list.items, "value") != SIZE_MAX;
}

static const char *cell(const Reader *reader, size_t row, size_t column) {
  return reader->columns[column] == SIZE_MAX ? "" : sheet_row(reader->sheet, row)[reader->columns[column]];
}

static bool cell_is(const Reader *reader, size_t row, size_t column, const char *text) {
  return strcasecmp(cell(reader, row, column), text) == 0;
}

static size_t position_among(const Reader *reader, size_t row, size_t column, const char *const *names,
                             size_t count) {
  size_t i = 0;
  while (i < count && !cell_is(reader, row, column, names[i]))
    i++;
  return i;
}

// Whole numbers only: a spreadsheet that shortens one to 1.2E+10 has changed it.
static bool read_numbers(Reader *reader, size_t row) {
  reader->numbers.count = 0;
  for (Slice rest = slice_of(cell(reader, row, BASELINE_VALUE)), word; take_word(&rest, &word);) {
    int64_t number;
    if (strspn(word.begin, "-0123456789") != slice_length(word) ||
        !decimal_parse(word.begin, word.end, 0, &number))
      return false;
    vec_push(&reader->numbers, number);
  }
  return true;
}

static const char *find_fact(Reader *reader, const char *name, int64_t *number) {
  for (size_t row = 0; row < reader->sheet->lines.count; row++) {
    if (cell_is(reader, row, BASELINE_SECTION, "about") && cell_is(reader, row, BASELINE_NAME, name)) {
      *number = read_numbers(reader, row) && reader->numbers.count == 1 ? reader->numbers.items[0] : BLANK;
      return cell(reader, row, BASELINE_VALUE);
    }
  }
  *number = BLANK;
  return "";
}

static bool read_facts(Reader *reader, Error *error) {
  Side *side = reader->side;
  int64_t number;
  const char *text = find_fact(reader, "tracecsv_baseline_version", &number);
  if (number != BASELINE_VERSION)
    return fail(error, "this baseline's format version is '%s', and this tracecsv reads %d; %s", text,
                BASELINE_VERSION,
                number > BASELINE_VERSION ? "upgrade tracecsv" : "make it again with tracecsv baseline");
  find_fact(reader, "entries", &number);
  if (number != (int64_t)reader->sheet->lines.count)
    return fail(
        error,
        "this baseline is cut short, or rows were added or removed; make it again with tracecsv baseline");
  text = find_fact(reader, "hardware", &number);
  side->hardware = *text ? pool_keep(&side->texts, text) : NULL;
  text = find_fact(reader, "settings", &number);
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    side->settings |= strcasestr(text, SETTING_NAMES[i]) ? 1U << i : 0;
  find_fact(reader, "ranks", &side->ranks);
  side->ranks = or_zero(side->ranks);
  find_fact(reader, "marks_steps", &number);
  side->has_steps = number == 1;
  return true;
}

static bool read_run_figure(Reader *reader, size_t row) {
  Side *side = reader->side;
  size_t figure = position_among(reader, row, BASELINE_NAME, BASELINE_RUN_FIGURES, RUN_FIGURE_COUNT);
  if (figure == RUN_FIGURE_COUNT || !read_numbers(reader, row) ||
      (side->runs.count && reader->numbers.count != side->runs.count))
    return false;
  for (size_t run = 0; run < reader->numbers.count; run++)
    side_run(side, run)->value[figure] = reader->numbers.items[run];
  return reader->numbers.count > 0;
}

static bool read_view_row(Reader *reader, size_t row, View *view) {
  enum { MOST_SAMPLES = 20000000 };
  Side *side = reader->side;
  if (!read_numbers(reader, row) || (reader->numbers.count && reader->numbers.count != side->runs.count) ||
      side->runs.count * reader->sheet->lines.count > MOST_SAMPLES)
    return false;
  const char *annotation = cell(reader, row, BASELINE_ANNOTATION),
             *module = cell(reader, row, BASELINE_MODULE);
  ViewRow *result = side_row(
      side, view,
      (RowKey){cell(reader, row, BASELINE_NAME), *annotation ? annotation : NULL, *module ? module : NULL,
               (int64_t)position_among(reader, row, BASELINE_KIND, KIND_NAMES, KIND_COUNT)});
  view->is_present = true;
  view->metrics |= 1U << METRIC_WALL;
  for (size_t run = 0; run < reader->numbers.count; run++)
    view_row_sample(result, run)->value[METRIC_WALL] = (double)reader->numbers.items[run];
  for (Metric metric = METRIC_WALL + 1; metric < METRIC_COUNT; metric++) {
    Quantity mean;
    size_t column = BASELINE_VALUE + metric;
    if (!quantity_parse(slice_of(cell(reader, row, column)), BASELINE_COLUMNS[column].type,
                        reader->decimal_mark, &mean))
      return false;
    view->metrics |= mean.value == BLANK ? 0 : 1U << metric;
    for (size_t run = 0; run < side->runs.count; run++)
      view_row_sample(result, run)->value[metric] = (double)or_zero(mean.value) /
                                                    (metric == METRIC_CALLS ? COUNT_UNIT : 1) *
                                                    (double)side->runs.items[run].value[RUN_STEPS];
  }
  return true;
}

static bool read_entries(Reader *reader, bool of_runs, Error *error) {
  for (size_t row = 0; row < reader->sheet->lines.count; row++) {
    if (cell_is(reader, row, BASELINE_SECTION, "about") ||
        cell_is(reader, row, BASELINE_SECTION, "run") != of_runs)
      continue;
    size_t view = position_among(reader, row, BASELINE_SECTION, VIEW_NAMES, VIEW_COUNT);
    if (!(of_runs ? read_run_figure(reader, row)
                  : view < VIEW_COUNT && read_view_row(reader, row, &reader->side->views[view])))
      return fail(error, "line %ju of this baseline is damaged; make it again with tracecsv baseline",
                  (uintmax_t)reader->sheet->lines.items[row]);
  }
  return true;
}

static bool check_runs(Side *side, Error *error) {
  bool is_whole = side->runs.count > 0;
  vec_each (run, &side->runs) {
    is_whole &= run->value[RUN_STEPS] > 0 && run->value[RUN_WALL] >= 0;
    side->has_device |= run->value[RUN_DEVICE_BUSY] != BLANK;
  }
  return is_whole ||
         fail(error,
              "this baseline lacks its runs' steps or wall times; make it again with tracecsv baseline");
}

bool sheets_to_baseline(const Sheets *sheets, Side *side, Error *error) {
  if (sheets->list.count > 1)
    return fail(error, "baselines cannot be concatenated; make one from all the runs with tracecsv baseline");
  Reader reader = {.sheet = sheets->list.items, .decimal_mark = sheets->decimal_mark, .side = side};
  for (size_t i = 0; i < BASELINE_COLUMN_COUNT; i++)
    reader.columns[i] = sheet_find_column(reader.sheet, BASELINE_COLUMNS[i].name);
  side->source = FROM_BASELINE;
  bool succeeded = read_facts(&reader, error) && read_entries(&reader, true, error) &&
                   check_runs(side, error) && read_entries(&reader, false, error);
  vec_free(&reader.numbers);
  return succeeded;
}
