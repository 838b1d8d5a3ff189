#include "analyzers/tables/events.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"
#include "base/sort.h"

enum { NAME, KIND, RANK, PID, TID, START, DURATION, SELF, DEPTH, ID, PARENT_ID, STEP, FILE_NAME, FIRST_ARG };

static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},   {"kind", COLUMN_TEXT, SHOWN},         {"rank", COLUMN_INTEGER, SHOWN},
    {"pid", COLUMN_LABEL, MINOR},   {"tid", COLUMN_LABEL, SHOWN},         {"start_us", COLUMN_TIME, SHOWN},
    {"dur_us", COLUMN_TIME, SHOWN}, {"self_us", COLUMN_TIME, SHOWN},      {"depth", COLUMN_INTEGER, SHOWN},
    {"id", COLUMN_INTEGER, MINOR},  {"parent_id", COLUMN_INTEGER, MINOR}, {"step", COLUMN_INTEGER, MINOR},
};

// A column that is none of ours is a key of `args`.
bool event_list_init(EventList *list, const Query *query, TraceNeeds *needs, Error *error) {
  *list = (EventList){0};
  Table *table = &list->table;
  table_add_columns(table, COLUMNS, COUNT_OF(COLUMNS));
  table_add_columns(table, &FILE_COLUMN, 1);
  for (Slice rest = list_items(query->columns), key; slice_split(&rest, ',', &key);) {
    key = slice_trim(key);
    if (table_find_column(table, key) != SIZE_MAX || slice_equals_ignoring_case(key, "all"))
      continue;
    if (needs->custom_arg_count == COUNT_OF(needs->custom_args))
      return fail(error, "--columns takes at most %zu keys of args", COUNT_OF(needs->custom_args));
    const char *name = pool_text(&table->texts, pool_intern_slice(&table->texts, key));
    table_add_columns(table, &(Column){name, COLUMN_LABEL, EXTRA}, 1);
    needs->custom_args[needs->custom_arg_count++] = name;
  }
  return true;
}

// The host's, the device's and the other spans are numbered through as one list.
typedef struct {
  Table *table;
  Timeline *timeline;
  const char **texts, **labels; // the table's copies of the trace's strings and thread labels
  uint32_t *position;           // of each span in order of start
  uint32_t *depth;              // of each host span
  size_t hint;
} Lister;

static inline const char *copy_of(Table *table, const char **copies, const Pool *pool, uint32_t id) {
  return copies[id] ? copies[id] : (copies[id] = table_text(table, pool_text(pool, id)).text);
}

static Cell *add_event(Lister *lister, const Events *events, size_t event, uint32_t step) {
  const Trace *trace = lister->timeline->trace;
  Table *table = lister->table;
  Thread thread = trace_thread(trace, events->thread[event]);
  Cell *row = table_add_row(table);
  row[NAME].text = copy_of(table, lister->texts, &trace->strings, events->name[event]);
  row[KIND].text = KIND_NAMES[events->kind[event]];
  row[RANK].number = trace->rank;
  row[PID].text = copy_of(table, lister->labels, &trace->thread_labels, thread.pid);
  row[TID].text = copy_of(table, lister->labels, &trace->thread_labels, thread.tid);
  row[START].number = events->start[event] - trace->start;
  row[DURATION].number = events->duration[event];
  row[STEP].number = step == NONE ? BLANK : timeline_steps(lister->timeline)->list.items[step].number;
  for (size_t column = FIRST_ARG; column < table->columns.count; column++) {
    int64_t value = events_arg(events, (Arg)(ARG_FIRST_CUSTOM + column - FIRST_ARG), event);
    row[column].text =
        value == BLANK ? NULL : copy_of(table, lister->texts, &trace->strings, (uint32_t)value);
  }
  return row;
}

static void list_span(Lister *lister, size_t span) {
  Timeline *timeline = lister->timeline;
  const Trace *trace = timeline->trace;
  const Selection *selection = timeline_selection(timeline);
  size_t event = span - trace->host.count, other = event - trace->device.count;
  uint32_t parent = NONE;
  Cell *row;
  if (span < trace->host.count) {
    parent = timeline_nesting(timeline)->parent[span];
    lister->depth[span] = parent == NONE ? 0 : lister->depth[parent] + 1;
    if (!is_selected(selection->spans, span))
      return;
    row = add_event(lister, &trace->host, span,
                    steps_at(timeline_steps(timeline), trace->host.start[span], &lister->hint));
    row[SELF].number = timeline_nesting(timeline)->self[span];
    row[DEPTH].number = lister->depth[span];
  } else if (event < trace->device.count) {
    if (!is_selected(selection->device_events, event))
      return;
    parent = timeline_launches(timeline)->launch[event];
    row = add_event(lister, &trace->device, event, timeline_windows(timeline)->step_of_work[event]);
  } else {
    if (!selection_has_moment(timeline, trace->other.start[other], &lister->hint))
      return;
    row = add_event(lister, &trace->other, other,
                    steps_at(timeline_steps(timeline), trace->other.start[other], &lister->hint));
  }
  row[ID].number = lister->position[span];
  row[PARENT_ID].number = parent == NONE ? BLANK : (int64_t)lister->position[parent];
}

static uint32_t *order_by_start(const Trace *trace, size_t count) {
  const Events *tables[] = {&trace->host, &trace->device, &trace->other};
  int64_t *starts = NEW_ARRAY(int64_t, count), *next = starts;
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (size_t row = 0; row < tables[i]->count; row++)
      *next++ = tables[i]->start[row];
  uint32_t *order = rows_in_order(count);
  sort_rows_by(order, count, starts);
  free(starts);
  return order;
}

void event_list_of_trace(EventList *list, const EventList *pattern, Timeline *timeline) {
  const Trace *trace = timeline->trace;
  size_t count = trace->host.count + trace->device.count + trace->other.count;
  *list = (EventList){.event_count = (int64_t)count,
                      .found_args =
                          trace->host.present_args | trace->device.present_args | trace->other.present_args};
  table_add_columns(&list->table, pattern->table.columns.items, pattern->table.columns.count);
  list->table.weight = COLUMNS[SELF].name;
  Lister lister = {&list->table,
                   timeline,
                   NEW_ZEROED(const char *, pool_count(&trace->strings)),
                   NEW_ZEROED(const char *, pool_count(&trace->thread_labels)),
                   NEW_ARRAY(uint32_t, count),
                   NEW_ARRAY(uint32_t, trace->host.count),
                   0};
  uint32_t *order = order_by_start(trace, count);
  for (uint32_t i = 0; i < count; i++)
    lister.position[order[i]] = i;
  for (size_t i = 0; i < count; i++)
    list_span(&lister, order[i]);
  free(order);
  free(lister.texts);
  free(lister.labels);
  free(lister.position);
  free(lister.depth);
}

void event_list_merge(EventList *list, EventList *more, const char *file) {
  Cell label = table_text(&more->table, file);
  for (size_t i = 0; i < more->table.row_count; i++) {
    Cell *row = table_row(&more->table, i);
    row[FILE_NAME] = label;
    row[ID].number += list->event_count;
    row[PARENT_ID].number += row[PARENT_ID].number == BLANK ? 0 : list->event_count;
  }
  if (list->table.columns.count == 0)
    table_add_columns(&list->table, more->table.columns.items, more->table.columns.count);
  table_take_rows(&list->table, &more->table);
  list->event_count += more->event_count;
  list->found_args |= more->found_args;
}

bool event_list_finish(EventList *list, bool repeats_a_rank, Error *error) {
  Table *table = &list->table;
  for (size_t column = FIRST_ARG; column < table->columns.count; column++)
    if (!(list->found_args & ARG_BIT(ARG_FIRST_CUSTOM + column - FIRST_ARG)))
      return fail(error, "'%s' is neither a column nor a key in any event's args",
                  table->columns.items[column].name);
  if (repeats_a_rank)
    table->columns.items[FILE_NAME].visibility = SHOWN;
  return true;
}
