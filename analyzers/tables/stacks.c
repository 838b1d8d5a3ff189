// tracecsv stacks: one row for each stack and each of its prefixes.
#include "analyzers/tables/tables.h"
#include "base/sort.h"
#include "model/stack_tree.h"

static const Column COLUMNS[] = {
    {"stack", COLUMN_TEXT, SHOWN},           {"depth", COLUMN_INTEGER, MINOR},
    {"self_cpu_us", COLUMN_TIME, MINOR},     {"cpu_total_us", COLUMN_TIME, SHOWN},
    {"self_device_us", COLUMN_TIME, MINOR},  {"device_total_us", COLUMN_TIME, SHOWN},
    {"backward_cpu_us", COLUMN_TIME, MINOR}, {"backward_device_us", COLUMN_TIME, SHOWN},
    {"calls", COLUMN_COUNT, EXTRA},          {"self_wall_us", COLUMN_TIME, EXTRA},
    {"wall_us", COLUMN_TIME, EXTRA},         {"frame", COLUMN_TEXT, EXTRA},
};

static const Figure FIGURE_OF_COLUMN[STACKS_FRAME] = {[STACKS_SELF_CPU] = FIGURE_SELF_CPU,
                                                      [STACKS_CPU_TOTAL] = FIGURE_CPU_TOTAL,
                                                      [STACKS_SELF_DEVICE] = FIGURE_SELF_DEVICE,
                                                      [STACKS_DEVICE_TOTAL] = FIGURE_DEVICE_TOTAL,
                                                      [STACKS_BACKWARD_CPU] = FIGURE_BACKWARD_CPU,
                                                      [STACKS_BACKWARD_DEVICE] = FIGURE_BACKWARD_DEVICE,
                                                      [STACKS_CALLS] = FIGURE_CALLS,
                                                      [STACKS_SELF_WALL] = FIGURE_WALL,
                                                      [STACKS_WALL] = FIGURE_WALL_TOTAL};

// Finds the column of self time that --metric names. The column after it has its total.
static bool choose_metric(const Query *query, size_t *column, Error *error) {
  static const char *const METRICS[] = {"cpu", "device", "wall", "self_cpu", "self_device"};
  static const size_t COLUMN_OF[] = {STACKS_SELF_CPU, STACKS_SELF_DEVICE, STACKS_SELF_WALL, STACKS_SELF_CPU,
                                     STACKS_SELF_DEVICE};
  size_t metric = 0;
  if (query->metric && !choose("--metric", query->metric, METRICS, COUNT_OF(METRICS), &metric, error))
    return false;
  *column = query->metric ? COLUMN_OF[metric] : *column;
  return true;
}

// The last key that nests gives the frames. Without one, Python's do if every trace has them, else
// annotations.
static bool plan_stacks(const Query *query, Plan *plan, Error *error) {
  Split split;
  size_t metric = STACKS_SELF_CPU;
  if (!split_parse(query->by, (const char *[]){NULL}, &split, error) || !choose_metric(query, &metric, error))
    return false;
  if (split.stack_frames)
    return fail(error, "stacks takes --depth N, which keeps the outer frames, in place of stack:N");
  Grouping grouping = {ROWS_OF_FRAMES, split.dimensions, DIMENSION_COUNT, .depth = query->depth};
  if (metric == STACKS_SELF_WALL || query_names_column(query, "wall_us") ||
      query_names_column(query, "self_wall_us"))
    grouping.details = WITH_WALL;
  for (size_t i = 0; i < split.dimensions.count; i++)
    grouping.nesting =
        dimension_is(split.dimensions.items[i], NESTS) ? split.dimensions.items[i] : grouping.nesting;
  dimensions_remove(&grouping.by, grouping.nesting);
  if (grouping.nesting == DIMENSION_COUNT) {
    Grouping python = grouping;
    python.nesting = BY_STACK;
    python.is_optional = true;
    plan_rows(query, python, plan);
  }
  plan_rows(query, grouping, plan);
  return true;
}

static bool holds_events(const Row *row) {
  return row->figures[FIGURE_CPU_TOTAL] != BLANK;
}

// Each further key becomes an outer frame, such as "rank 3".
static Breakdown with_keys_as_frames(const Breakdown *from) {
  Breakdown frames = {0};
  uint32_t *positions = NEW_ARRAY(uint32_t, from->rows.count);
  Buffer name = {0};
  for (size_t i = 0; i < from->rows.count; i++) {
    RowKey key = breakdown_key(from, i);
    const Row *row = &from->rows.items[i];
    uint32_t parent = key.parent ? positions[key.parent - 1] + 1 : 0;
    for (size_t j = 0; j < from->grouping.by.count && !key.parent; j++, name.count = 0) {
      Dimension dimension = from->grouping.by.items[j];
      buffer_printf(&name, key.values[dimension] ? "%s " : "(no %s)", DIMENSIONS[dimension].word);
      add_frame_name(&name, key.values[dimension] ? key.values[dimension] : "");
      parent = breakdown_find(&frames, &(RowKey){buffer_text(&name), KIND_COUNT, .parent = parent}) + 1;
      for (size_t k = 0; k < STACK_TOTAL_COUNT; k++)
        add_recorded(&frames.rows.items[parent - 1].figures[STACK_TOTALS[k]], row->figures[STACK_TOTALS[k]]);
    }
    key.parent = parent;
    positions[i] = breakdown_find(&frames, &key);
    frames.rows.items[positions[i]] = *row;
  }
  vec_free(&name);
  free(positions);
  return frames;
}

typedef struct {
  const Breakdown *frames;
  Figure total;
  const uint32_t *parents; // as in RowKey
} Ranking;

// By parent, so that siblings stand together; among them, the largest first.
static bool ranks_higher(const void *context, uint32_t a, uint32_t b) {
  const Ranking *ranking = context;
  const int64_t *x = ranking->frames->rows.items[a].figures, *y = ranking->frames->rows.items[b].figures;
  int order = compare_i64(ranking->parents[a], ranking->parents[b]);
  order = order ? order : compare_i64(or_zero(y[ranking->total]), or_zero(x[ranking->total]));
  order = order ? order : compare_i64(y[FIGURE_CPU_TOTAL], x[FIGURE_CPU_TOTAL]);
  return (order ? order
                : strcmp(breakdown_key(ranking->frames, a).name, breakdown_key(ranking->frames, b).name)) < 0;
}

static void add_row(Table *table, const Breakdown *frames, uint32_t position, int64_t depth, Buffer *text) {
  const int64_t *figures = frames->rows.items[position].figures;
  Cell *row = table_add_row(table);
  row[STACKS_STACK] = table_text(table, breakdown_path(frames, position, text));
  row[STACKS_FRAME] = table_text(table, breakdown_key(frames, position).name);
  row[STACKS_DEPTH].number = depth;
  for (size_t column = STACKS_SELF_CPU; column < STACKS_FRAME; column++)
    row[column].number = figures[FIGURE_OF_COLUMN[column]];
  for (size_t self = STACKS_SELF_CPU; self < STACKS_FRAME; self++)
    if ((self == STACKS_SELF_CPU || self == STACKS_SELF_DEVICE || self == STACKS_SELF_WALL) &&
        row[self + 1].number != BLANK)
      row[self].number = or_zero(row[self].number);
}

// Rows come as in an outline: each stack, then those under it.
static void add_outline(Table *table, const Breakdown *frames, Figure total) {
  size_t count = frames->rows.count;
  uint32_t *parents = NEW_ARRAY(uint32_t, count), *children_end = NEW_ZEROED(uint32_t, count + 1),
           *depths = NEW_ZEROED(uint32_t, count + 1);
  Rows ranked = {0}, waiting = {0};
  for (uint32_t i = 0; i < count; i++) {
    parents[i] = breakdown_key(frames, i).parent;
    depths[i + 1] = depths[parents[i]] + 1;
    if (holds_events(&frames->rows.items[i]))
      vec_push(&ranked, i);
  }
  sort_rows(ranked.items, ranked.count, ranks_higher, &(Ranking){frames, total, parents});
  for (uint32_t i = 0; i < ranked.count; i++)
    children_end[parents[ranked.items[i]]] = i + 1;
  Buffer text = {0};
  for (uint32_t parent = 0; ranked.count > 0;) {
    for (uint32_t i = children_end[parent]; i > 0 && parents[ranked.items[i - 1]] == parent; i--)
      vec_push(&waiting, ranked.items[i - 1]);
    if (waiting.count == 0)
      break;
    parent = waiting.items[--waiting.count] + 1;
    add_row(table, frames, parent - 1, depths[parent], &text);
  }
  table->is_outline = true;
  vec_free(&text);
  vec_free(&ranked);
  vec_free(&waiting);
  free(parents);
  free(children_end);
  free(depths);
}

static bool tabulate(const Tabulation *job, Error *error) {
  size_t metric = summary_has_device(job->summary) ? STACKS_SELF_DEVICE : STACKS_SELF_CPU;
  if (!choose_metric(job->query, &metric, error) ||
      (metric == STACKS_SELF_DEVICE && !require_device(job->summary, error)))
    return false;
  Breakdown *frames = job->breakdowns + (job->breakdowns->lacking_sources > 0), regrouped = {0};
  divide_by_steps(job, frames);
  if (frames->grouping.by.count > 0)
    regrouped = with_keys_as_frames(frames);
  Table *table = job->table;
  table_add_columns(table, COLUMNS, COUNT_OF(COLUMNS));
  if (metric == STACKS_SELF_WALL)
    table->columns.items[STACKS_SELF_WALL].visibility = table->columns.items[STACKS_WALL].visibility = SHOWN;
  table->weight = COLUMNS[metric].name;
  add_outline(table, frames->grouping.by.count > 0 ? &regrouped : frames, FIGURE_OF_COLUMN[metric + 1]);
  for (size_t row = 0; row < table->row_count && !job->query->depth; row++)
    if (table_row(table, row)[STACKS_DEPTH].number == DEFAULT_STACK_DEPTH)
      notes_add(job->notes, "frames deeper than %d count for their ancestor; --depth shows more",
                DEFAULT_STACK_DEPTH);
  breakdown_free(&regrouped);
  return true;
}

const Tabulator STACKS_TABLE = {plan_stacks, tabulate};
