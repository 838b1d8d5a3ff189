// tracecsv timings: one row for each name, from traces, printed tables and timings CSVs.
#include "analyzers/timings.h"

#include "analyzers/classify/kernel_names.h"
#include "analyzers/durations.h"
#include "analyzers/tally.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

typedef struct {
  Timings timings;
  TallyOptions options;
  Timings steps; // in FIGURE_CALLS, the number of steps for each rank, file and step that rows are split by
  size_t tables; // inputs that held several
} State;

enum { NAME, KIND, FIRST_KEY };

static bool parse_keys(const char *by, State *state, Error *error) {
  static const char *const CHOICES[] = {"name", "shape", "stack", "module", "annotation",
                                        "step", "rank",  "file",  "thread", "stream"};
  Buffer text = {0};
  bool is_valid = true;
  for (Slice rest = slice_of(by), item, word = {0}; is_valid && slice_split(&rest, ',', &item);) {
    slice_split(&item, ':', &word);
    text.count = 0;
    buffer_add_slice(&text, word);
    size_t choice;
    int64_t frames = INT64_MAX;
    is_valid = choose("--by", buffer_text(&text), CHOICES, COUNT_OF(CHOICES), &choice, error);
    Key key = (Key)(KEY_OVERLOAD + choice);
    if (is_valid && item.begin &&
        (key != KEY_STACK || !decimal_parse(item.begin, item.end, 0, &frames) || frames < 1))
      is_valid = fail(error, "--by takes a number only as stack:N, with N of 1 or more");
    if (is_valid && choice > 0)
      keys_add(&state->timings.keys, key);
    if (key == KEY_STACK)
      state->options.stack_frames = (size_t)frames;
  }
  vec_free(&text);
  return is_valid;
}

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  State *state = analysis->state;
  const Query *query = &analysis->query;
  if (query->by && !parse_keys(query->by, state, error))
    return false;
  state->options.wall = query_names_column(query, FIGURE_COLUMNS[FIGURE_WALL].name);
  state->options.flops = query_names_column(query, "flops");
  for (Figure figure = FIGURE_MIN; figure <= FIGURE_STDDEV; figure++)
    state->options.statistics |= query_names_column(query, FIGURE_COLUMNS[figure].name);
  for (Key key = KEY_STEP; key <= KEY_FILE; key++)
    if (keys_contain(&state->timings.keys, key))
      keys_add(&state->steps.keys, key);
  tally_needs(&state->timings.keys, &state->options, needs);
  return true;
}

static int64_t *step_count_for(State *state, TimingKey key) {
  key.name = "";
  key.kind = KIND_OTHER;
  return &timings_row(&state->steps, key)->figures[FIGURE_CALLS];
}

static void count_steps(State *state, Timeline *timeline) {
  const Steps *steps = timeline_host_steps(timeline);
  char rank[NUMBER_TEXT_SIZE], number[NUMBER_TEXT_SIZE];
  decimal_format(rank, timeline->trace->rank, 0, '.');
  for (size_t i = 0; i < steps->list.count; i++) {
    decimal_format(number, steps->list.items[i].number, 0, '.');
    TimingKey key = {.keys = {[KEY_STEP] = steps->are_marked ? number : NULL,
                              [KEY_RANK] = timeline->trace->rank != BLANK ? rank : NULL,
                              [KEY_FILE] = timeline->origin.file}};
    add_recorded(step_count_for(state, key), is_selected(timeline_selection(timeline)->steps, i));
  }
}

// Without --by, rows keep the splits that their input has, so all inputs must have the same.
static bool check_same_keys(const KeyList *ours, const KeyList *theirs, Error *error) {
  for (Key key = KEY_SHAPE; key < KEY_COUNT; key++)
    if (keys_contain(ours, key) != keys_contain(theirs, key))
      return fail(error, "only some of the inputs are split by %s; add them up with --by name",
                  KEY_COLUMNS[key].name);
  return true;
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  State *state = analysis->state;
  if (!analysis->query.by && !check_same_keys(&state->timings.keys, &(KeyList){0}, error))
    return false;
  if (analysis->query.per_step)
    count_steps(state, timeline);
  return tally_trace(&state->timings, timeline, &state->options, error);
}

static bool adopt_keys(const Query *query, Timings *timings, const KeyList *theirs, Error *error) {
  if (!query->by && timings->sources > 0 && !check_same_keys(&timings->keys, theirs, error))
    return false;
  for (size_t i = 0; i < theirs->count; i++)
    if (!query->by || theirs->items[i] == KEY_TABLE)
      keys_add(&timings->keys, theirs->items[i]);
  for (Key key = KEY_SHAPE; key < KEY_COUNT; key++)
    if (key != KEY_FILE && keys_contain(&timings->keys, key) && !keys_contain(theirs, key))
      return fail(error, "this table has no %s column to split by; use the trace instead",
                  KEY_COLUMNS[key].name);
  return true;
}

bool timings_add_summary(Analysis *analysis, const Timings *summary, const char *file, Error *error) {
  State *state = analysis->state;
  if (!adopt_keys(&analysis->query, &state->timings, &summary->keys, error))
    return false;
  // Each input numbers its tables from 1, and tables are never added up.
  if (keys_contain(&summary->keys, KEY_TABLE) && state->tables++ > 0 &&
      !keys_contain(&state->timings.keys, KEY_FILE))
    return fail(error, "more than one input holds several tables; keep them apart with --by file");
  timings_merge(&state->timings, summary, file);
  return true;
}

static void derive_statistics(TimingRow *row) {
  if (row->trace_parts == 0)
    return;
  Spread spread = {BLANK, BLANK, BLANK, BLANK, BLANK};
  if (row->durations.count > 0 && row->summary_parts == 0)
    spread = spread_of(row->durations.items, row->durations.count);
  row->figures[FIGURE_MIN] = spread.min;
  row->figures[FIGURE_MEDIAN] = spread.median;
  row->figures[FIGURE_P95] = spread.p95;
  row->figures[FIGURE_MAX] = spread.max;
  row->figures[FIGURE_STDDEV] = spread.stddev;
}

// A lone summary's averages and shares stand as it gives them: it may be rounded, or lack rows.
static void derive_ratios(const Timings *timings, TimingRow *row) {
  int64_t *figures = row->figures;
  bool is_given = row->trace_parts == 0 && row->summary_parts == 1;
  bool shares_are_given = row->trace_parts == 0 && (timings->sources == 1 || row->key->keys[KEY_TABLE]);
  if (!is_given || figures[FIGURE_CPU_AVG] == BLANK)
    figures[FIGURE_CPU_AVG] = scaled(figures[FIGURE_CPU_TOTAL], COUNT_UNIT, figures[FIGURE_CALLS]);
  if (!is_given || figures[FIGURE_DEVICE_AVG] == BLANK)
    figures[FIGURE_DEVICE_AVG] = scaled(figures[FIGURE_DEVICE_TOTAL], COUNT_UNIT, figures[FIGURE_CALLS]);
  if (!shares_are_given) {
    figures[FIGURE_SELF_CPU_PCT] = percent_of(figures[FIGURE_SELF_CPU], timings->totals.self_cpu);
    figures[FIGURE_SELF_DEVICE_PCT] = percent_of(figures[FIGURE_SELF_DEVICE], timings->totals.device);
  }
}

static void complete_row(Analysis *analysis, TimingRow *row) {
  State *state = analysis->state;
  const Timings *timings = &state->timings;
  bool is_unknown = timings_row_is_unknown(timings, row);
  if (is_unknown)
    notes_add(&analysis->notes, "rows that a cut table lacks are unknown there, so their sums are blank");
  bool is_sum = row->trace_parts + row->summary_parts > 1;
  unsigned unknown = is_unknown ? ~0U : is_sum ? timings->absent_figures : 0;
  derive_statistics(row);
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    if (unknown & FIGURE_BIT(figure))
      row->figures[figure] = BLANK;
  row->flops = unknown & FLOPS_BIT ? NAN : row->flops;
  derive_ratios(timings, row);
  if (!analysis->query.per_step)
    return;
  int64_t steps = *step_count_for(state, *row->key);
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    if (figure_adds_up(figure))
      row->figures[figure] = scaled(row->figures[figure], 1, steps);
  row->flops /= (double)steps;
}

static void add_columns(Table *table, const Timings *timings) {
  table_add_columns(table, (Column[]){{"name", COLUMN_TEXT, SHOWN}, {"kind", COLUMN_TEXT, SHOWN}}, 2);
  for (size_t i = 0; i < timings->keys.count; i++)
    table_add_columns(table, &KEY_COLUMNS[timings->keys.items[i]], 1);
  unsigned shown_extras = timings->given_extras;
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
    table_add_columns(table, &FIGURE_COLUMNS[figure], 1);
    if (shown_extras & FIGURE_BIT(figure))
      vec_last(&table->columns).visibility = SHOWN;
  }
  table_add_columns(table,
                    (Column[]){{"short_name", COLUMN_TEXT, EXTRA},
                               {"flops", COLUMN_HUGE, shown_extras & FLOPS_BIT ? SHOWN : EXTRA}},
                    2);
}

static void sort(Table *table, const KeyList *keys) {
  size_t first_figure = FIRST_KEY + keys->count;
  Vec(SortKey) order = {0};
  for (size_t i = 0; i < keys->count; i++)
    if (keys->items[i] == KEY_TABLE)
      vec_push(&order, (SortKey){FIRST_KEY + i, false});
  vec_push(&order, (SortKey){first_figure + FIGURE_CPU_TOTAL, true});
  vec_push(&order, (SortKey){first_figure + FIGURE_DEVICE_TOTAL, true});
  for (size_t column = NAME; column < first_figure; column++)
    vec_push(&order, (SortKey){column, false});
  table_sort(table, order.items, order.count);
  vec_free(&order);
}

static bool finish(Analysis *analysis, Error *error) {
  (void)error;
  State *state = analysis->state;
  Timings *timings = &state->timings;
  Table *table = &analysis->table;
  add_columns(table, timings);
  size_t first_figure = FIRST_KEY + timings->keys.count, short_name = first_figure + FIGURE_COUNT;
  vec_each (row, &timings->rows) {
    complete_row(analysis, row);
    Cell *cells = table_add_row(table);
    cells[NAME] = table_text(table, row->key->name);
    cells[KIND].text = KIND_NAMES[row->key->kind];
    for (size_t i = 0; i < timings->keys.count; i++)
      cells[FIRST_KEY + i] = table_text(table, row->key->keys[timings->keys.items[i]]);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
      cells[first_figure + figure].number = row->figures[figure];
    cells[short_name + 1].real = row->flops;
  }
  if (query_names_column(&analysis->query, "short_name"))
    fill_short_names(table, NAME, short_name);
  table->weight = FIGURE_COLUMNS[FIGURE_SELF_CPU].name;
  KeyList keys = timings->keys;
  int64_t steps = analysis->query.per_step ? (int64_t)analysis->step_count : 1;
  TimingTotals totals = {scaled(timings->totals.self_cpu, 1, steps),
                         scaled(timings->totals.device, 1, steps)};
  timings_free(timings); // before the sort, which needs as much memory again
  timings->totals = totals;
  sort(table, &keys);
  return true;
}

static void release(void *block) {
  State *state = block;
  timings_free(&state->timings);
  timings_free(&state->steps);
}

TimingTotals timings_totals(const Analysis *analysis) {
  const State *state = analysis->state;
  return state->timings.totals;
}

const Analyzer TIMINGS_ANALYZER = {sizeof(State), start, add_trace, finish, release};
