#include "parsers/summary/baseline_file.h"

#include "base/choices.h"
#include "model/baseline_format.h"
#include "parsers/summary/fields.h"
#include "parsers/summary/quantity.h"

#define MAKE_IT_AGAIN "; make it again with tracecsv baseline"

// Rows from `first` up to `end`.
typedef struct {
  size_t first, end;
} Block;

typedef struct {
  const RawTable *raw_table;
  char decimal_mark;
  size_t columns[BASELINE_COLUMN_COUNT];
  size_t annotation_column, module_column; // of version 1
  BaselineFacts about;
  TraceFacts facts;     // what all runs share
  Vec(int64_t) numbers; // of the value in hand

  Summary *summary; // of the block in hand
  int64_t quiet_unit;
  RowKey place; // of the rows that follow
} Reader;

bool raw_tables_are_baseline(const RawTables *raw_tables) {
  return raw_tables->delimiter && raw_tables->list.count > 0 &&
         raw_table_find_column(raw_tables->list.items, "section") != SIZE_MAX &&
         raw_table_find_column(raw_tables->list.items, "value") != SIZE_MAX;
}

static const char *cell_at(const Reader *reader, size_t row, size_t position) {
  return position == SIZE_MAX ? "" : raw_table_row(reader->raw_table, row)[position];
}

static const char *cell(const Reader *reader, size_t row, size_t column) {
  return cell_at(reader, row, reader->columns[column]);
}

static const char *or_null(const char *text) {
  return *text ? text : NULL;
}

static bool is_of_section(const Reader *reader, size_t row, const char *section) {
  return strcasecmp(cell(reader, row, BASELINE_SECTION), section) == 0;
}

static size_t position_among(const char *text, const char *const *names, size_t count) {
  size_t i = 0;
  while (i < count && !(names[i] && strcasecmp(text, names[i]) == 0))
    i++;
  return i;
}

// Whole numbers only: a spreadsheet that shortens one to 1.2E+10 has changed it.
static bool read_numbers(Reader *reader, Slice text) {
  reader->numbers.count = 0;
  for (Slice rest = text, word; take_word(&rest, &word);) {
    int64_t number;
    if (strspn(word.begin, "-0123456789") < slice_length(word) ||
        !decimal_parse(word.begin, word.end, 0, &number))
      return false;
    vec_push(&reader->numbers, number);
  }
  return true;
}

static const char *text_fact(const Reader *reader, Block block, const char *name) {
  for (size_t row = block.first; row < block.end; row++)
    if (is_of_section(reader, row, "about") && strcasecmp(cell(reader, row, BASELINE_NAME), name) == 0)
      return cell(reader, row, BASELINE_VALUE);
  return "";
}

static int64_t number_fact(Reader *reader, Block block, const char *name) {
  return read_numbers(reader, slice_of(text_fact(reader, block, name))) && reader->numbers.count == 1
             ? reader->numbers.items[0]
             : BLANK;
}

static bool read_step_choice(Reader *reader, Block all) {
  TraceFacts *facts = &reader->facts;
  BaselineFacts *about = &reader->about;
  facts->step_rule =
      (StepRule)position_among(text_fact(reader, all, "step_rule"), STEP_RULE_NAMES, STEP_RULE_COUNT);
  facts->marks_steps = about->version == 1 ? number_fact(reader, all, "marks_steps") == 1
                                           : facts->step_rule != STEPS_WHOLE_TRACE;
  about->step_name = or_null(text_fact(reader, all, "step_name"));
  const char *range = text_fact(reader, all, "step_range");
  about->has_step_range = read_numbers(reader, slice_of(range)) && reader->numbers.count == 2;
  if (about->has_step_range) {
    about->first_step = reader->numbers.items[0];
    about->last_step = reader->numbers.items[1];
  }
  return (about->version == 1 || facts->step_rule != STEP_RULE_COUNT) && (about->has_step_range || !*range);
}

static bool read_facts(Reader *reader, Error *error) {
  Block all = {0, reader->raw_table->lines.count};
  int64_t version = reader->about.version = number_fact(reader, all, "tracecsv_baseline_version");
  if (version < 1 || version > BASELINE_VERSION)
    return fail(error, "this baseline's format version is '%s', and this tracecsv reads up to %d%s",
                text_fact(reader, all, "tracecsv_baseline_version"), BASELINE_VERSION,
                version > BASELINE_VERSION ? "; upgrade tracecsv" : MAKE_IT_AGAIN);
  // From version 2 on the order of the rows matters, and sorting them moves this one.
  if (number_fact(reader, version == 1 ? all : (Block){all.end - 1, all.end}, "entries") != (int64_t)all.end)
    return fail(error, "this baseline is cut short, or rows were added, removed or sorted" MAKE_IT_AGAIN);
  reader->facts.hardware = or_null(text_fact(reader, all, "hardware"));
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    reader->facts.settings |= strcasestr(text_fact(reader, all, "settings"), SETTING_NAMES[i]) ? 1U << i : 0;
  return read_step_choice(reader, all) ||
         fail(error, "this baseline does not say how its steps were chosen" MAKE_IT_AGAIN);
}

static bool read_run_figure(Reader *reader, size_t row) {
  Summary *summary = reader->summary;
  size_t figure =
      position_among(cell(reader, row, BASELINE_NAME), BASELINE_RUN_FIGURES, BASELINE_RUN_FIGURE_COUNT);
  if (figure == BASELINE_RUN_FIGURE_COUNT ||
      !read_numbers(reader, slice_of(cell(reader, row, BASELINE_VALUE))) ||
      (summary->traces.count && reader->numbers.count != summary->traces.count))
    return false;
  for (size_t run = 0; run < reader->numbers.count; run++) {
    if (run == summary->traces.count)
      summary_add_trace(summary)->origin.run = run;
    *baseline_run_figure(&summary->traces.items[run], figure) = reader->numbers.items[run];
  }
  return reader->numbers.count > 0;
}

// A number for each run, or none. Wall times are totals, and the others are units for a step.
static bool read_by_run(Reader *reader, Slice text, Breakdown *breakdown, RowKey key, Figure figure) {
  const TraceFacts *runs = reader->summary->traces.items;
  if (!read_numbers(reader, text) ||
      (reader->numbers.count && reader->numbers.count != reader->summary->traces.count))
    return false;
  char number[NUMBER_TEXT_SIZE];
  key.values[BY_RUN] = number;
  for (size_t run = 0; run < reader->numbers.count; run++) {
    int64_t time = reader->numbers.items[run];
    if (figure != FIGURE_WALL &&
        (time < 0 || reader->quiet_unit <= 0 || __builtin_mul_overflow(time, reader->quiet_unit, &time) ||
         __builtin_mul_overflow(time, runs[run].step_count, &time)))
      return false;
    decimal_format(number, (int64_t)run + 1, 0, '.');
    if (time != 0)
      breakdown_row(breakdown, &key)->figures[figure] = time;
  }
  breakdown->lacking_sources = 0;
  return true;
}

static bool read_means(Reader *reader, size_t row, int64_t *means) {
  static const Figure FIGURES[] = {FIGURE_SELF_CPU,     FIGURE_SELF_DEVICE,  FIGURE_CPU_TOTAL,
                                   FIGURE_DEVICE_TOTAL, FIGURE_SELF_CPU_MEM, FIGURE_CALLS};
  for (size_t column = BASELINE_SELF_CPU; column <= BASELINE_CALLS; column++) {
    Quantity mean;
    if (!quantity_parse(slice_of(cell(reader, row, column)), BASELINE_COLUMNS[column].type,
                        reader->decimal_mark, &mean))
      return false;
    means[FIGURES[column - BASELINE_SELF_CPU]] = mean.value;
  }
  if (reader->about.version > 1) {
    means[FIGURE_CPU_TOTAL] = means[means[FIGURE_CPU_TOTAL] == BLANK ? FIGURE_SELF_CPU : FIGURE_CPU_TOTAL];
    means[FIGURE_DEVICE_TOTAL] =
        means[means[FIGURE_DEVICE_TOTAL] == BLANK ? FIGURE_SELF_DEVICE : FIGURE_DEVICE_TOTAL];
  }
  return true;
}

// Such as "2x#7e7fdc 770 727 902 + 51 49 50".
static bool read_quiet_group(Reader *reader, Slice text, RowKey key) {
  Breakdown *quiet = &reader->summary->breakdowns.items[BASELINE_QUIET];
  Slice shapes, calls, times;
  int64_t count;
  if (!take_word(&text, &shapes) || !slice_split(&shapes, 'x', &calls) || !shapes.begin ||
      !decimal_parse(calls.begin, calls.end, 3, &count) || !slice_split(&text, '+', &times))
    return false;
  key.values[BY_SHAPE] =
      or_null(pool_text(&reader->summary->texts, pool_intern_slice(&reader->summary->texts, shapes)));
  breakdown_row(quiet, &key)->figures[FIGURE_CALLS] = count;
  return read_by_run(reader, times, quiet, key, FIGURE_QUIET) &&
         (!text.begin || read_by_run(reader, text, quiet, key, FIGURE_PERIODIC));
}

static RowKey key_of_row(const Reader *reader, size_t row, const Breakdown *breakdown) {
  RowKey key = reader->place;
  const char *kind = cell(reader, row, BASELINE_KIND);
  key.name = cell(reader, row, BASELINE_NAME);
  key.kind = *kind || breakdown->grouping.meaning == ROWS_OF_FRAMES
                 ? (Kind)position_among(kind, KIND_NAMES, KIND_COUNT)
                 : KIND_OP;
  if (reader->about.version == 1) {
    key.values[BY_ANNOTATION] = or_null(cell_at(reader, row, reader->annotation_column));
    key.values[BY_MODULE] = or_null(cell_at(reader, row, reader->module_column));
  }
  return key;
}

static bool read_section_row(Reader *reader, size_t row, Breakdown *breakdown) {
  RowKey key = key_of_row(reader, row, breakdown);
  const char *value = cell(reader, row, BASELINE_VALUE);
  bool is_mean = *value == '~';
  if (is_mean && (!read_numbers(reader, slice_of(value + 1)) || reader->numbers.count > 1))
    return false;
  int64_t *means = breakdown_row(breakdown, &key)->figures;
  bool is_sound = read_means(reader, row, means);
  means[FIGURE_WALL] = !is_mean                ? 0
                       : reader->numbers.count ? reader->numbers.items[0]
                                               : or_zero(means[FIGURE_SELF_CPU]);
  is_sound = is_sound && read_by_run(reader, slice_of(is_mean ? "" : value), breakdown, key, FIGURE_WALL);
  Slice rest = list_items(or_null(cell(reader, row, BASELINE_QUIET_TIMES))), group;
  while (is_sound && slice_split(&rest, '|', &group))
    is_sound = read_quiet_group(reader, group, key);
  return is_sound;
}

static bool read_entry(Reader *reader, size_t row) {
  Breakdown *breakdowns = reader->summary->breakdowns.items;
  const char *name = cell(reader, row, BASELINE_NAME), *value = cell(reader, row, BASELINE_VALUE);
  for (size_t section = 0; section < BASELINE_QUIET; section++)
    if (is_of_section(reader, row, BASELINE_SECTIONS[section].name))
      return read_section_row(reader, row, &breakdowns[section]);
  if (is_of_section(reader, row, "place")) {
    reader->place = (RowKey){.values = {[BY_ANNOTATION] = or_null(name), [BY_MODULE] = or_null(value)}};
    return true;
  }
  return is_of_section(reader, row, "small") &&
         read_by_run(reader, slice_of(value), &breakdowns[BASELINE_QUIET],
                     (RowKey){SMALL_ROWS, KIND_OTHER, .values = {0}}, FIGURE_QUIET);
}

static bool read_entries(Reader *reader, Block block, bool of_runs, Error *error) {
  for (size_t row = block.first; row < block.end; row++) {
    if (is_of_section(reader, row, "about") || is_of_section(reader, row, "run") != of_runs)
      continue;
    if (!(of_runs ? read_run_figure(reader, row) : read_entry(reader, row)))
      return fail(error, "line %ju of this baseline is damaged" MAKE_IT_AGAIN,
                  (uintmax_t)reader->raw_table->lines.items[row]);
  }
  return true;
}

static bool complete_runs(Reader *reader, Block block, Error *error) {
  Summary *summary = reader->summary;
  bool is_whole = summary->traces.count > 0;
  const char *shapes = pool_keep(&summary->texts, or_null(text_fact(reader, block, "shapes")));
  vec_each (run, &summary->traces) {
    is_whole &= run->step_count > 0 && run->step_totals[STEP_WALL] >= 0;
    run->elapsed = run->step_totals[STEP_WALL];
    run->has_device = run->step_totals[STEP_DEVICE_BUSY] != BLANK;
    run->hardware = pool_keep(&summary->texts, reader->facts.hardware);
    run->settings = reader->facts.settings;
    run->marks_steps = reader->facts.marks_steps;
    run->step_rule = reader->facts.step_rule;
    run->shapes = shapes;
  }
  if (!is_whole)
    return fail(error, "this baseline lacks its runs' steps or wall times" MAKE_IT_AGAIN);
  // Of single steps, only the lowest peaks are kept.
  Cell *lowest = summary_add_record(summary, RECORDS_OF_STEPS);
  for (size_t i = 0; i < COUNT_OF(BASELINE_LOWEST_PEAKS); i++)
    lowest[BASELINE_LOWEST_PEAKS[i].column].number =
        number_fact(reader, block, BASELINE_LOWEST_PEAKS[i].name);
  return true;
}

static bool read_block(Reader *reader, Block block, Summary *summary, Error *error) {
  if (summary->source == FROM_BASELINE)
    return fail(error, "this baseline has one type of step twice" MAKE_IT_AGAIN);
  Plan plan = {.records = RECORD_BIT(RECORDS_OF_STEPS)};
  for (size_t i = 0; i < BASELINE_SECTION_COUNT; i++)
    plan_add(&plan, BASELINE_SECTIONS[i].grouping);
  summary_init(summary, &plan);
  vec_each (breakdown, &summary->breakdowns)
    breakdown->lacking_sources = 1;
  summary->source = FROM_BASELINE;
  summary->baseline = reader->about;
  summary->baseline.step_name = pool_keep(&summary->texts, reader->about.step_name);
  summary->baseline.ranks_in_a_run = or_zero(number_fact(reader, block, "ranks"));
  reader->summary = summary;
  reader->place = (RowKey){0};
  reader->quiet_unit = number_fact(reader, block, "quiet_unit_ns");
  return read_entries(reader, block, true, error) && complete_runs(reader, block, error) &&
         read_entries(reader, block, false, error);
}

static size_t next_block(const Reader *reader, size_t row) {
  while (row < reader->raw_table->lines.count && !is_of_section(reader, row, "steps"))
    row++;
  return row;
}

static bool read_blocks(Reader *reader, Summary of_type[STEP_TYPE_COUNT], Error *error) {
  size_t end = reader->raw_table->lines.count, row = next_block(reader, 0);
  if (reader->about.version == 1 || row == end)
    return read_block(reader, (Block){0, end}, &of_type[TYPE_UNKNOWN], error);
  while (row < end) {
    size_t type = position_among(cell(reader, row, BASELINE_NAME), STEP_TYPE_NAMES, STEP_TYPE_COUNT);
    Block block = {row + 1, next_block(reader, row + 1)};
    if (!read_block(reader, block, &of_type[type < STEP_TYPE_COUNT ? type : TYPE_UNKNOWN], error))
      return false;
    row = block.end;
  }
  return true;
}

bool raw_tables_to_baseline(const RawTables *raw_tables, Summary of_type[STEP_TYPE_COUNT], Error *error) {
  if (raw_tables->list.count > 1)
    return fail(error, "baselines cannot be concatenated; make one from all the runs with tracecsv baseline");
  const RawTable *raw_table = raw_tables->list.items;
  Reader reader = {.raw_table = raw_table,
                   .decimal_mark = raw_tables->decimal_mark,
                   .annotation_column = raw_table_find_column(raw_table, "annotation"),
                   .module_column = raw_table_find_column(raw_table, "module")};
  for (size_t i = 0; i < BASELINE_COLUMN_COUNT; i++)
    reader.columns[i] = raw_table_find_column(raw_table, BASELINE_COLUMNS[i].name);
  bool succeeded = read_facts(&reader, error) && read_blocks(&reader, of_type, error);
  vec_free(&reader.numbers);
  return succeeded;
}
