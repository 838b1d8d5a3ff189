// tracecsv stacks: one row for each stack and each of its prefixes.
#include "analyzers/timeline/stacks.h"
#include "analyzers/analysis.h"
#include "analyzers/stack_totals.h"

enum {
  STACK,
  DEPTH,
  SELF_CPU,
  CPU_TOTAL,
  SELF_DEVICE,
  DEVICE_TOTAL,
  BACKWARD_CPU,
  BACKWARD_DEVICE,
  CALLS,
  SELF_WALL,
  WALL,
  FRAME
};

static const Column COLUMNS[] = {
    {"stack", COLUMN_TEXT, SHOWN},           {"depth", COLUMN_INTEGER, MINOR},
    {"self_cpu_us", COLUMN_TIME, MINOR},     {"cpu_total_us", COLUMN_TIME, SHOWN},
    {"self_device_us", COLUMN_TIME, MINOR},  {"device_total_us", COLUMN_TIME, SHOWN},
    {"backward_cpu_us", COLUMN_TIME, MINOR}, {"backward_device_us", COLUMN_TIME, SHOWN},
    {"calls", COLUMN_COUNT, EXTRA},          {"self_wall_us", COLUMN_TIME, EXTRA},
    {"wall_us", COLUMN_TIME, EXTRA},         {"frame", COLUMN_TEXT, EXTRA},
};

typedef struct {
  StackTotals totals;
  StackCounting counting;
  bool mode_is_chosen;
  Amount metric; // AMOUNT_COUNT: device time if there is any
} State;

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  static const char *const METRICS[] = {"cpu", "device", "wall", "self_cpu", "self_device"};
  static const Amount AMOUNTS[] = {AMOUNT_CPU, AMOUNT_DEVICE, AMOUNT_WALL,
                                   AMOUNT_CPU, AMOUNT_DEVICE, AMOUNT_COUNT};
  State *state = analysis->state;
  const Query *query = &analysis->query;
  stack_totals_init(&state->totals);
  size_t mode = STACK_PYTHON, metric = COUNT_OF(METRICS);
  if ((query->by && !choose("--by", query->by, STACK_MODE_NAMES, STACK_MODE_COUNT, &mode, error)) ||
      (query->metric && !choose("--metric", query->metric, METRICS, COUNT_OF(METRICS), &metric, error)))
    return false;
  state->mode_is_chosen = query->by;
  state->metric = AMOUNTS[metric];
  bool wall = state->metric == AMOUNT_WALL || query_names_column(query, "wall_us") ||
              query_names_column(query, "self_wall_us");
  state->counting = (StackCounting){.mode = (StackMode)mode, .depth = query->depth, .wall = wall};
  stack_totals_needs(state->counting, needs);
  table_add_columns(&analysis->table, COLUMNS, COUNT_OF(COLUMNS));
  if (state->metric == AMOUNT_WALL)
    analysis->table.columns.items[SELF_WALL].visibility = analysis->table.columns.items[WALL].visibility =
        SHOWN;
  return true;
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  State *state = analysis->state;
  if (!state->mode_is_chosen)
    state->counting.mode = timeline_default_stack_mode(timeline);
  state->mode_is_chosen = true;
  return stack_totals_add(&state->totals, timeline, state->counting, error);
}

typedef struct {
  const StackTotals *totals;
  Amount metric;
} Ranking;

// By parent, so that siblings stand together; among them, the largest first.
static int compare_nodes(const void *a, const void *b, void *context) {
  const Ranking *ranking = context;
  uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  const StackTree *tree = &ranking->totals->tree;
  const StackFigures *figures = ranking->totals->figures.items;
  int order = compare_i64(tree->nodes.items[x].parent, tree->nodes.items[y].parent);
  order = order ? order : compare_i64(figures[y].total[ranking->metric], figures[x].total[ranking->metric]);
  order = order ? order : compare_i64(figures[y].total[AMOUNT_CPU], figures[x].total[AMOUNT_CPU]);
  return order ? order : strcmp(stack_tree_frame(tree, x), stack_tree_frame(tree, y));
}

static void add_row(Analysis *analysis, uint32_t node, Buffer *text) {
  const State *state = analysis->state;
  const StackTree *tree = &state->totals.tree;
  const StackFigures *figures = &state->totals.figures.items[node];
  Table *table = &analysis->table;
  Cell *row = table_add_row(table);
  row[STACK] = table_text(table, stack_tree_text(tree, node, SIZE_MAX, text));
  row[FRAME] = table_text(table, stack_tree_frame(tree, node));
  row[DEPTH].number = max_i64(tree->nodes.items[node].depth, 1);
  row[CALLS].number = figures->calls ? figures->calls * COUNT_UNIT : BLANK;
  row[SELF_CPU].number = figures->self[AMOUNT_CPU];
  row[CPU_TOTAL].number = figures->total[AMOUNT_CPU];
  row[BACKWARD_CPU].number = figures->total[AMOUNT_BACKWARD_CPU];
  if (state->totals.has_device) {
    row[SELF_DEVICE].number = figures->self[AMOUNT_DEVICE];
    row[DEVICE_TOTAL].number = figures->total[AMOUNT_DEVICE];
    row[BACKWARD_DEVICE].number = figures->total[AMOUNT_BACKWARD_DEVICE];
  }
  if (state->counting.wall) {
    row[SELF_WALL].number = figures->self[AMOUNT_WALL];
    row[WALL].number = figures->total[AMOUNT_WALL];
  }
}

// Rows come as in an outline: each stack, then those under it.
static bool finish(Analysis *analysis, Error *error) {
  State *state = analysis->state;
  StackTotals *totals = &state->totals;
  if (state->metric == AMOUNT_DEVICE && !analysis_require_device(analysis, error))
    return false;
  stack_totals_finish(totals);
  Ranking ranking = {totals, state->metric != AMOUNT_COUNT ? state->metric
                             : totals->has_device          ? AMOUNT_DEVICE
                                                           : AMOUNT_CPU};
  analysis->table.weight = COLUMNS[ranking.metric == AMOUNT_WALL  ? SELF_WALL
                                   : ranking.metric == AMOUNT_CPU ? SELF_CPU
                                                                  : SELF_DEVICE]
                               .name;
  Vec(uint32_t) nodes = {0}, waiting = {0};
  for (uint32_t node = 0; node < totals->figures.count; node++)
    if (totals->figures.items[node].is_used)
      vec_push(&nodes, node);
  vec_reserve(&nodes, 1);
  qsort_r(nodes.items, nodes.count, sizeof *nodes.items, compare_nodes, &ranking);
  uint32_t *children_end = NEW_ZEROED(uint32_t, totals->tree.nodes.count);
  for (uint32_t i = 0; i < nodes.count; i++)
    children_end[totals->tree.nodes.items[nodes.items[i]].parent] = i + 1;

  Buffer text = {0};
  for (uint32_t parent = EMPTY_STACK;;) {
    for (uint32_t i = children_end[parent];
         i > 0 && totals->tree.nodes.items[nodes.items[i - 1]].parent == parent; i--)
      vec_push(&waiting, nodes.items[i - 1]);
    children_end[parent] = 0;
    if (waiting.count == 0)
      break;
    parent = waiting.items[--waiting.count];
    add_row(analysis, parent, &text);
  }
  analysis->table.is_outline = true;
  analysis_divide_by_steps(analysis, SELF_CPU, WALL);
  vec_free(&text);
  vec_free(&nodes);
  vec_free(&waiting);
  free(children_end);
  return true;
}

static void release(void *state) {
  stack_totals_free(&((State *)state)->totals);
}

const Analyzer STACKS_ANALYZER = {sizeof(State), start, add_trace, .finish = finish, .release = release};
