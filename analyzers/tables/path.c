// tracecsv path: the critical path of a mean step, summed by name.
#include "analyzers/classify/kernel_names.h"
#include "analyzers/replay/meetings.h"
#include "analyzers/tables/replay.h"
#include "base/sort.h"

static const Column COLUMNS[PATH_COLUMN_COUNT] = {
    {"name", COLUMN_TEXT, SHOWN},       {"kind", COLUMN_TEXT, MINOR},        {"calls", COLUMN_COUNT, MINOR},
    {"path_us", COLUMN_TIME, SHOWN},    {"path_pct", COLUMN_PERCENT, SHOWN}, {"bound", COLUMN_TEXT, SHOWN},
    {"short_name", COLUMN_TEXT, EXTRA},
};

static bool parse_keys(const Query *query, Split *split, Error *error) {
  return split_parse(query->by, (const char *[]){"name", NULL}, split, error);
}

// Whether the rows stand for a whole job's mean step, so that they follow a rank that the others wait for.
static bool is_for_job(const Dimensions *by) {
  return !dimensions_have(by, OF_TRACE) && !dimensions_contain(by, BY_STEP);
}

static bool plan_path(const Query *query, Plan *plan, Error *error) {
  Split split;
  if (!parse_keys(query, &split, error))
    return false;
  if (is_for_job(&split.dimensions)) {
    dimensions_add(&split.dimensions, BY_RANK);
    plan->records |= RECORD_BIT(RECORDS_OF_COLLECTIVES);
  }
  plan_rows(query, (Grouping){ROWS_OF_PATH, split.dimensions, .depth = split.stack_frames}, plan);
  return true;
}

// The others' paths lead to the late rank's at each collective, so its path stands for all. Where its steps
// are the shorter, the others spent the rest waiting for it to begin.
static void follow_straggler(const Summary *summary, const Breakdown *by_rank, int64_t straggler,
                             Breakdown *job) {
  char rank[NUMBER_TEXT_SIZE];
  decimal_format(rank, straggler, 0, '.');
  int64_t all_time = 0, own_time = 0, own_steps = 0, all_steps = summary_step_count(summary);
  vec_each (facts, &summary->traces)
    own_steps += facts->rank == straggler ? facts->step_count : 0;
  for (size_t i = 0; i < by_rank->rows.count; i++) {
    RowKey key = breakdown_key(by_rank, i);
    add_to(&all_time, by_rank->rows.items[i].figures[FIGURE_WALL]);
    if (compare_text(key.values[BY_RANK], rank) == 0) {
      add_to(&own_time, by_rank->rows.items[i].figures[FIGURE_WALL]);
      breakdown_add_part(job, breakdown_row(job, &key), &by_rank->rows.items[i]);
    }
  }
  int64_t followed = min_i64(or_zero(scaled(own_time, all_steps, own_steps)), all_time);
  vec_each (row, &job->rows) {
    row->figures[FIGURE_WALL] = scaled(row->figures[FIGURE_WALL], followed, own_time);
    row->figures[FIGURE_CALLS] = scaled(row->figures[FIGURE_CALLS], all_steps, own_steps);
  }
  if (followed < all_time)
    breakdown_row(job,
                  &(RowKey){.name = LATE_START_ROW, .kind = KIND_OTHER, .occurrence = BOUND_COMMUNICATION})
        ->figures[FIGURE_WALL] = all_time - followed;
}

static Breakdown join_ranks(const Tabulation *job, const Dimensions *by) {
  Breakdown joined = {.grouping = {.meaning = ROWS_OF_PATH, .by = *by}};
  Meetings meetings = find_meetings(job->summary);
  if (meetings.straggler == BLANK) {
    breakdown_merge(&joined, job->breakdowns, NULL);
  } else {
    follow_straggler(job->summary, job->breakdowns, meetings.straggler, &joined);
    notes_add(job->notes,
              "the critical path is that of rank %jd, which the others wait for; path --by rank gives each "
              "rank's own",
              (intmax_t)meetings.straggler);
  }
  vec_free(&meetings.parts);
  return joined;
}

static inline bool has_earlier_key(const void *breakdown, uint32_t a, uint32_t b) {
  RowKey first = breakdown_key(breakdown, a), second = breakdown_key(breakdown, b);
  return compare_row_keys(&first, &second) < 0;
}

// Rounding the running total, not each row, makes the rows add up to the step exactly.
static void divide_exactly(Breakdown *breakdown, const uint32_t *order, const Tabulation *job) {
  int64_t *times = NEW_ARRAY(int64_t, breakdown->rows.count), total = 0,
          steps = summary_step_count(job->summary);
  for (const uint32_t *row = order; row < order + breakdown->rows.count; row++) {
    int64_t before = scaled(total, 1, steps);
    add_to(&total, or_zero(breakdown->rows.items[*row].figures[FIGURE_WALL]));
    times[*row] = total == INT64_MAX ? total : scaled(total, 1, steps) - before;
  }
  divide_by_steps(job, breakdown);
  for (size_t i = 0; i < breakdown->rows.count && is_for_job(&breakdown->grouping.by); i++)
    breakdown->rows.items[i].figures[FIGURE_WALL] = times[i];
  free(times);
}

int64_t *shares_of_wall_time(const Breakdown *breakdown) {
  int64_t *shares = NEW_ARRAY(int64_t, breakdown->rows.count);
  Breakdown wholes = {0};
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (breakdown_is_by(breakdown, dimension) && (dimension == BY_STEP || dimension_is(dimension, OF_TRACE)))
      dimensions_add(&wholes.grouping.by, dimension);
  uint32_t *whole = NEW_ARRAY(uint32_t, breakdown->rows.count);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i), wanted = {0};
    memcpy(wanted.values, key.values, sizeof key.values);
    whole[i] = breakdown_find(&wholes, &wanted);
    add_recorded(&wholes.rows.items[whole[i]].figures[FIGURE_WALL],
                 breakdown->rows.items[i].figures[FIGURE_WALL]);
  }
  for (size_t i = 0; i < breakdown->rows.count; i++)
    shares[i] = percent_of(breakdown->rows.items[i].figures[FIGURE_WALL],
                           wholes.rows.items[whole[i]].figures[FIGURE_WALL]);
  free(whole);
  breakdown_free(&wholes);
  return shares;
}

static void list_rows(const Tabulation *job, Breakdown *breakdown) {
  Table *table = job->table;
  int64_t *shares = shares_of_wall_time(breakdown);
  uint32_t *order = rows_in_order(breakdown->rows.count);
  sort_rows(order, breakdown->rows.count, has_earlier_key, breakdown);
  divide_exactly(breakdown, order, job);
  table_add_columns(table, COLUMNS, PATH_COLUMN_COUNT);
  add_dimension_columns(table, &breakdown->grouping.by, 0);
  for (size_t place = 0; place < breakdown->rows.count; place++) {
    uint32_t i = order[place];
    RowKey key = breakdown_key(breakdown, i);
    Cell *row = table_add_row(table);
    row[PATH_NAME] = table_text(table, key.name);
    row[PATH_KIND].text = KIND_NAMES[key.kind];
    row[PATH_CALLS].number = breakdown->rows.items[i].figures[FIGURE_CALLS];
    row[PATH_TIME].number = breakdown->rows.items[i].figures[FIGURE_WALL];
    row[PATH_SHARE].number = shares[i];
    row[PATH_BOUND].text = BOUND_NAMES[key.occurrence % BOUND_COUNT];
    set_dimension_cells(table, row + PATH_COLUMN_COUNT, &breakdown->grouping.by, 0, &key);
  }
  free(order);
  free(shares);
  fill_short_names(table, PATH_NAME, PATH_SHORT_NAME);
  table->weight = COLUMNS[PATH_TIME].name;
  table_sort(table, (SortKey[]){{PATH_TIME, true}, {PATH_NAME, false}}, 2);
}

static bool tabulate(const Tabulation *job, Error *error) {
  Split split;
  if (!parse_keys(job->query, &split, error))
    return false;
  if (is_for_job(&split.dimensions)) {
    Breakdown joined = join_ranks(job, &split.dimensions);
    list_rows(job, &joined);
    breakdown_free(&joined);
  } else {
    list_rows(job, job->breakdowns);
  }
  return true;
}

const Tabulator PATH_TABLE = {plan_path, tabulate};
