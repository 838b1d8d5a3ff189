// tracecsv memory: who holds each device's memory at its peak, or the level over time.
#include "analyzers/analysis.h"
#include "analyzers/memory_levels.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/stacks.h"

enum { RANK, DEVICE, PEAK, NAME, ANNOTATION, HELD, BLOCKS, FILE_NAME };
enum { TIME = DEVICE + 1, ALLOCATED, RESERVED, TIMELINE_FILE };

static const Column HOLDER_COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},       {"device", COLUMN_LABEL, SHOWN},
    {"peak_bytes", COLUMN_INTEGER, SHOWN}, {"name", COLUMN_TEXT, SHOWN},
    {"annotation", COLUMN_TEXT, SHOWN},    {"held_bytes", COLUMN_INTEGER, SHOWN},
    {"blocks", COLUMN_INTEGER, EXTRA},
};

static const Column TIMELINE_COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},           {"device", COLUMN_LABEL, SHOWN},
    {"time_us", COLUMN_TIME, SHOWN},           {"allocated_bytes", COLUMN_INTEGER, SHOWN},
    {"reserved_bytes", COLUMN_INTEGER, SHOWN},
};

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  (void)error;
  memory_levels_needs(needs);
  if (analysis->query.as_timeline) {
    table_add_columns(&analysis->table, TIMELINE_COLUMNS, COUNT_OF(TIMELINE_COLUMNS));
    needs->args |= ARG_BIT(ARG_TOTAL_RESERVED);
  } else {
    table_add_columns(&analysis->table, HOLDER_COLUMNS, COUNT_OF(HOLDER_COLUMNS));
    analysis->table.weight = HOLDER_COLUMNS[HELD].name;
    needs->args |= ARG_BIT(ARG_ADDRESS);
    stacks_needs(STACK_ANNOTATION, needs);
  }
  table_add_columns(&analysis->table, &FILE_COLUMN, 1);
  return true;
}

// One device of one trace.
typedef struct {
  Analysis *analysis;
  Timeline *timeline;
  const MemoryDevice *device;
  const int64_t *allocated;
  Cell label, file;
  size_t hint;
} Subject;

static bool is_event_selected(Subject *subject, uint32_t event) {
  Timeline *timeline = subject->timeline;
  const Selection *selection = timeline_selection(timeline);
  if (selection->within)
    return is_selected(selection->spans, timeline_memory_owners(timeline)[event]);
  return selection_has_moment(timeline, timeline->trace->memory.start[event], &subject->hint);
}

static void add_timeline(Subject *subject) {
  const Trace *trace = subject->timeline->trace;
  vec_each (event, &subject->device->events) {
    if (!is_event_selected(subject, *event))
      continue;
    Cell *row = table_add_row(&subject->analysis->table);
    row[RANK].number = trace->rank;
    row[DEVICE] = subject->label;
    row[TIME].number = trace->memory.start[*event] - trace->start;
    row[ALLOCATED].number = subject->allocated[*event];
    row[RESERVED].number =
        subject->device->is_cpu ? BLANK : events_arg(&trace->memory, ARG_TOTAL_RESERVED, *event);
    row[TIMELINE_FILE] = subject->file;
  }
}

// aten::empty allocates for the op that called it, which is the one that a user knows.
static uint32_t holder_of(Timeline *timeline, uint32_t span) {
  enum { MOST_ALLOCATOR_CALLS = 8 };
  const Trace *trace = timeline->trace;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  for (int i = 0;
       i < MOST_ALLOCATOR_CALLS && parent[span] != NONE && trace->host.kind[parent[span]] == KIND_OP; i++) {
    const char *name = trace_text(trace, trace->host.name[span]);
    if (!starts_with(name, "aten::empty") && !starts_with(name, "aten::new_empty") &&
        !starts_with(name, "aten::resize") && trace->host.kind[span] != KIND_RUNTIME)
      break;
    span = parent[span];
  }
  return span;
}

static Cell *holder_row(Subject *subject, int64_t peak, const char *name, const char *annotation) {
  Table *table = &subject->analysis->table;
  Cell key[] = {subject->file, subject->label, table_text(table, name), table_text(table, annotation)};
  Cell *row = analysis_row(subject->analysis, key, sizeof key);
  row[RANK].number = subject->timeline->trace->rank;
  row[FILE_NAME] = key[0];
  row[DEVICE] = key[1];
  row[NAME] = key[2];
  row[ANNOTATION] = key[3];
  row[PEAK].number = peak;
  return row;
}

static void add_block(Subject *subject, int64_t peak, uint32_t event, int64_t bytes) {
  Timeline *timeline = subject->timeline;
  const Stacks *annotations = timeline_stacks(timeline, STACK_ANNOTATION);
  uint32_t span = timeline_memory_owners(timeline)[event],
           node = span == NONE ? EMPTY_STACK : annotations->node[span];
  Cell *row = holder_row(
      subject, peak,
      span == NONE ? "(outside any op)"
                   : timeline_names(timeline)->label[timeline->trace->host.name[holder_of(timeline, span)]],
      stack_tree_frame(&annotations->tree, node));
  add_recorded(&row[HELD].number, bytes);
  add_recorded(&row[BLOCKS].number, 1);
}

static void add_holders(Subject *subject) {
  const Events *memory = &subject->timeline->trace->memory;
  const uint32_t *first = subject->device->events.items, *peak_end = NULL;
  int64_t peak = BLANK;
  vec_each (event, &subject->device->events) {
    if (!is_event_selected(subject, *event))
      continue;
    if (!peak_end) { // memory may be at its peak before any event
      peak = event == first ? subject->device->initial_level : subject->allocated[event[-1]];
      peak_end = event;
    }
    if (subject->allocated[*event] > peak) {
      peak = subject->allocated[*event];
      peak_end = event + 1;
    }
  }
  if (!peak_end)
    return;
  // Walking back from the peak, the first event at an address says whether it is in use.
  Pool addresses = {0};
  int64_t unexplained = peak;
  for (const uint32_t *event = peak_end; event-- > first;) {
    int64_t address = events_arg(memory, ARG_ADDRESS, *event), bytes = events_arg(memory, ARG_BYTES, *event);
    size_t seen = pool_count(&addresses);
    if (address != BLANK && pool_intern(&addresses, &address, sizeof address) == seen && bytes > 0) {
      add_block(subject, peak, *event, bytes);
      add_to(&unexplained, -bytes);
    }
  }
  if (unexplained > 0 || pool_count(&addresses) == 0)
    holder_row(subject, peak, memory->args[ARG_ADDRESS] ? "(before the trace)" : "(no addresses recorded)",
               NULL)[HELD]
        .number = unexplained;
  pool_free(&addresses);
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  (void)error;
  *(bool *)analysis->state |= timeline->trace->memory.count > 0;
  MemoryLevels levels = memory_levels(timeline->trace);
  vec_each (device, &levels.devices) {
    char number[NUMBER_TEXT_SIZE];
    decimal_format(number, device->id, 0, '.');
    Subject subject = {analysis,
                       timeline,
                       device,
                       levels.allocated,
                       table_text(&analysis->table, device->is_cpu ? "cpu" : number),
                       table_text(&analysis->table, timeline->origin.file),
                       0};
    (analysis->query.as_timeline ? add_timeline : add_holders)(&subject);
  }
  memory_levels_free(&levels);
  return true;
}

static bool finish(Analysis *analysis, Error *error) {
  if (!*(bool *)analysis->state)
    return fail(error,
                "the trace has no memory events; record it with torch.profiler.profile(profile_memory=True)");
  if (!analysis->query.as_timeline)
    table_sort(&analysis->table,
               (SortKey[]){{RANK, false},
                           {FILE_NAME, false},
                           {DEVICE, false},
                           {HELD, true},
                           {NAME, false},
                           {ANNOTATION, false}},
               6);
  return true;
}

// The state says whether any trace had memory events.
const Analyzer MEMORY_ANALYZER = {sizeof(bool), start, add_trace, .finish = finish};
