#include "parsers/summary/baseline_file.h"

#include "model/baseline_format.h"
#include "parsers/summary/fields.h"
#include "parsers/summary/quantity.h"

typedef struct {
  const Sheet *sheet;
  char decimal_mark;
  size_t columns[BASELINE_COLUMN_COUNT];
  Summary *summary;
  TraceFacts facts;     // what all runs share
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
  Summary *summary = reader->summary;
  TraceFacts *facts = &reader->facts;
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
  facts->hardware = *text ? pool_keep(&summary->texts, text) : NULL;
  text = find_fact(reader, "settings", &number);
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    facts->settings |= strcasestr(text, SETTING_NAMES[i]) ? 1U << i : 0;
  find_fact(reader, "ranks", &number);
  summary->baseline.ranks_in_a_run = or_zero(number);
  find_fact(reader, "marks_steps", &number);
  facts->marks_steps = number == 1;
  return true;
}

static bool read_run_figure(Reader *reader, size_t row) {
  Summary *summary = reader->summary;
  size_t figure = position_among(reader, row, BASELINE_NAME, BASELINE_RUN_FIGURES, BASELINE_RUN_FIGURE_COUNT);
  if (figure == BASELINE_RUN_FIGURE_COUNT || !read_numbers(reader, row) ||
      (summary->traces.count && reader->numbers.count != summary->traces.count))
    return false;
  for (size_t run = 0; run < reader->numbers.count; run++) {
    if (run == summary->traces.count)
      summary_add_trace(summary)->origin.run = run;
    *baseline_run_figure(&summary->traces.items[run], figure) = reader->numbers.items[run];
  }
  return reader->numbers.count > 0;
}

static bool read_section_row(Reader *reader, size_t row, Breakdown *breakdown) {
  static const Figure FIGURES[] = {FIGURE_SELF_CPU,     FIGURE_SELF_DEVICE,  FIGURE_CPU_TOTAL,
                                   FIGURE_DEVICE_TOTAL, FIGURE_SELF_CPU_MEM, FIGURE_CALLS};
  if (!read_numbers(reader, row) ||
      (reader->numbers.count && reader->numbers.count != reader->summary->traces.count))
    return false;
  const char *annotation = cell(reader, row, BASELINE_ANNOTATION),
             *module = cell(reader, row, BASELINE_MODULE);
  RowKey key = {
      cell(reader, row, BASELINE_NAME),
      (Kind)position_among(reader, row, BASELINE_KIND, KIND_NAMES, KIND_COUNT),
      .values = {[BY_ANNOTATION] = *annotation ? annotation : NULL, [BY_MODULE] = *module ? module : NULL}};
  int64_t *means = breakdown_row(breakdown, &key)->figures;
  means[FIGURE_WALL] = 0;
  for (size_t column = BASELINE_SELF_CPU; column < BASELINE_COLUMN_COUNT; column++) {
    Quantity mean;
    if (!quantity_parse(slice_of(cell(reader, row, column)), BASELINE_COLUMNS[column].type,
                        reader->decimal_mark, &mean))
      return false;
    means[FIGURES[column - BASELINE_SELF_CPU]] = mean.value;
  }
  char number[NUMBER_TEXT_SIZE];
  key.values[BY_RUN] = number;
  for (size_t run = 0; run < reader->numbers.count; run++) {
    decimal_format(number, (int64_t)run + 1, 0, '.');
    if (reader->numbers.items[run] != 0)
      breakdown_row(breakdown, &key)->figures[FIGURE_WALL] = reader->numbers.items[run];
  }
  breakdown->lacking_sources = 0;
  return true;
}

static bool read_entries(Reader *reader, bool of_runs, Error *error) {
  for (size_t row = 0; row < reader->sheet->lines.count; row++) {
    if (cell_is(reader, row, BASELINE_SECTION, "about") ||
        cell_is(reader, row, BASELINE_SECTION, "run") != of_runs)
      continue;
    size_t section = 0;
    while (section < BASELINE_SECTION_COUNT &&
           !cell_is(reader, row, BASELINE_SECTION, BASELINE_SECTIONS[section].name))
      section++;
    if (!(of_runs ? read_run_figure(reader, row)
                  : section < BASELINE_SECTION_COUNT &&
                        read_section_row(reader, row, &reader->summary->breakdowns.items[section])))
      return fail(error, "line %ju of this baseline is damaged; make it again with tracecsv baseline",
                  (uintmax_t)reader->sheet->lines.items[row]);
  }
  return true;
}

static bool complete_runs(Reader *reader, Error *error) {
  bool is_whole = reader->summary->traces.count > 0;
  vec_each (run, &reader->summary->traces) {
    is_whole &= run->step_count > 0 && run->step_totals[STEP_WALL] >= 0;
    run->has_device = run->step_totals[STEP_DEVICE_BUSY] != BLANK;
    run->hardware = reader->facts.hardware;
    run->settings = reader->facts.settings;
    run->marks_steps = reader->facts.marks_steps;
  }
  return is_whole ||
         fail(error,
              "this baseline lacks its runs' steps or wall times; make it again with tracecsv baseline");
}

bool sheets_to_baseline(const Sheets *sheets, Summary *summary, Error *error) {
  if (sheets->list.count > 1)
    return fail(error, "baselines cannot be concatenated; make one from all the runs with tracecsv baseline");
  Reader reader = {.sheet = sheets->list.items, .decimal_mark = sheets->decimal_mark, .summary = summary};
  for (size_t i = 0; i < BASELINE_COLUMN_COUNT; i++)
    reader.columns[i] = sheet_find_column(reader.sheet, BASELINE_COLUMNS[i].name);
  summary->source = FROM_BASELINE;
  for (size_t i = 0; i < BASELINE_SECTION_COUNT; i++)
    vec_push(&summary->breakdowns,
             (Breakdown){.grouping = BASELINE_SECTIONS[i].grouping, .lacking_sources = 1});
  bool succeeded = read_facts(&reader, error) && read_entries(&reader, true, error) &&
                   complete_runs(&reader, error) && read_entries(&reader, false, error);
  vec_free(&reader.numbers);
  return succeeded;
}
