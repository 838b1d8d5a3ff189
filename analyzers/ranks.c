// tracecsv ranks: which rank the others wait for, or what each collective costs.
#include "analyzers/analysis.h"
#include "analyzers/collectives.h"
#include "analyzers/step_figures.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

enum { RANK, WALL, COMPUTE, COMM, WAIT, STRAGGLER };
enum { NAME, GROUP, BYTES, CALLS, TIME, COLLECTIVE_WAIT, BANDWIDTH };

static const Column RANK_COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},      {"wall_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},   {"comm_us", COLUMN_TIME, SHOWN},
    {"comm_wait_us", COLUMN_TIME, SHOWN}, {"straggler_pct", COLUMN_PERCENT, SHOWN},
};

static const Column COLLECTIVE_COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},      {"group", COLUMN_LABEL, SHOWN},  {"bytes", COLUMN_INTEGER, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},    {"comm_us", COLUMN_TIME, SHOWN}, {"comm_wait_us", COLUMN_TIME, SHOWN},
    {"gb_per_s", COLUMN_RATIO, SHOWN},
};

typedef struct {
  Collectives collectives;
  bool by_collective;
  int64_t world_size;
} State;

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  State *state = analysis->state;
  size_t by = 0;
  if (analysis->query.by &&
      !choose("--by", analysis->query.by, (const char *[]){"rank", "collective"}, 2, &by, error))
    return false;
  state->by_collective = by;
  table_add_columns(&analysis->table, by ? COLLECTIVE_COLUMNS : RANK_COLUMNS,
                    by ? COUNT_OF(COLLECTIVE_COLUMNS) : COUNT_OF(RANK_COLUMNS));
  collectives_needs(needs);
  return true;
}

static Cell *rank_row(Analysis *analysis, int64_t rank) {
  Cell *row = analysis_row(analysis, &rank, sizeof rank);
  row[RANK].number = rank;
  return row;
}

static int64_t communication_time(Timeline *timeline) {
  const Events *device = &timeline->trace->device;
  const uint8_t *type = timeline_activity(timeline)->type;
  const bool *selected = timeline_selection(timeline)->device_events;
  Vec(uint32_t) rows = {0};
  for (uint32_t event = 0; event < device->count; event++)
    if (type[event] == WORK_COMMUNICATION && is_selected(selected, event))
      vec_push(&rows, event);
  int64_t time = activity_communication_time(device, type, rows.items, rows.count);
  vec_free(&rows);
  return time;
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  (void)error;
  State *state = analysis->state;
  state->world_size = max_i64(state->world_size, timeline->trace->world_size);
  collectives_add(&state->collectives, timeline);
  if (state->by_collective)
    return true;
  Cell *row = rank_row(analysis, timeline->trace->rank);
  StepFigures *figures = step_figures(timeline);
  for (size_t i = 0; i < timeline_steps(timeline)->list.count; i++) {
    if (is_selected(timeline_selection(timeline)->steps, i)) {
      add_recorded(&row[WALL].number, figures[i].value[STEP_WALL]);
      add_recorded(&row[COMPUTE].number, figures[i].value[STEP_COMPUTE]);
    }
  }
  free(figures);
  if (timeline->trace->device.count > 0)
    add_recorded(&row[COMM].number, communication_time(timeline));
  return true;
}

static void finish_ranks(Analysis *analysis, const Collectives *collectives) {
  Table *table = &analysis->table;
  vec_each (part, &collectives->parts) {
    Cell *row = rank_row(analysis, part->rank);
    add_recorded(&row[WAIT].number, part->wait);
    add_recorded(&row[STRAGGLER].number, part->wait == BLANK ? BLANK : part->caused_wait);
  }
  int64_t all_waiting = table_sum(table, STRAGGLER);
  const Cell *straggler = NULL;
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    row[STRAGGLER].number = percent_of(row[STRAGGLER].number, all_waiting);
    if (row[STRAGGLER].number != BLANK && (!straggler || row[WAIT].number < straggler[WAIT].number))
      straggler = row;
  }
  if (straggler)
    notes_add(&analysis->notes, "rank %jd is the straggler: it waits least, and caused %.0f%% of all waiting",
              (intmax_t)straggler[RANK].number, (double)straggler[STRAGGLER].number / 100);
  else
    notes_add(&analysis->notes, "no collective was recorded on two ranks, so waits are unknown");
  table_sort(table, &(SortKey){RANK, false}, 1);
}

// Bandwidth leaves the waiting out, since no data moves before the last rank arrives.
static void finish_collectives(Analysis *analysis, const Collectives *collectives) {
  Table *table = &analysis->table;
  vec_each (part, &collectives->parts) {
    Cell key[] = {table_text(table, part->name), table_text(table, part->group), {.number = part->bytes}};
    Cell *row = analysis_row(analysis, key, sizeof key);
    memcpy(row, key, sizeof key);
    add_recorded(&row[CALLS].number, COUNT_UNIT);
    add_recorded(&row[TIME].number, part->duration);
    add_recorded(&row[COLLECTIVE_WAIT].number, part->wait);
  }
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    row[BANDWIDTH].number =
        scaled(row[BYTES].number, row[CALLS].number, row[TIME].number - or_zero(row[COLLECTIVE_WAIT].number));
  }
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {GROUP, false}, {BYTES, true}}, 4);
}

static bool finish(Analysis *analysis, Error *error) {
  State *state = analysis->state;
  if (state->by_collective && state->collectives.parts.count == 0)
    return fail(error, "the trace has no NCCL or RCCL kernels, so there are no collectives to list");
  if (state->world_size > (int64_t)pool_count(&analysis->ranks))
    notes_add(&analysis->notes,
              "only %zu of the job's %jd ranks are here, and a missing one may be the straggler",
              pool_count(&analysis->ranks), (intmax_t)state->world_size);
  collectives_match(&state->collectives, &analysis->notes);
  (state->by_collective ? finish_collectives : finish_ranks)(analysis, &state->collectives);
  return true;
}

static void release(void *state) {
  collectives_free(&((State *)state)->collectives);
}

const Analyzer RANKS_ANALYZER = {sizeof(State), start, add_trace, .finish = finish, .release = release};
