// Records of who holds each device's memory at its peak, and of its level over time.
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/memory_levels.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

void level_records_needs(TraceNeeds *needs) {
  memory_levels_needs(needs);
  needs->args |= ARG_BIT(ARG_TOTAL_RESERVED);
}

void holder_records_needs(TraceNeeds *needs) {
  memory_levels_needs(needs);
  needs->args |= ARG_BIT(ARG_ADDRESS) | ARG_BIT(ARG_HOLDER);
  dimension_needs(BY_ANNOTATION, needs);
}

// One device of one trace.
typedef struct {
  Summary *summary;
  Table *records;
  Timeline *timeline;
  const MemoryDevice *device;
  const int64_t *allocated;
  Cell label;
  size_t first_record;
  Pool holders; // of a name and an annotation, in the order of their records
  size_t hint;
} Recorder;

static bool is_event_selected(Recorder *recorder, uint32_t event) {
  Timeline *timeline = recorder->timeline;
  const Selection *selection = timeline_selection(timeline);
  if (selection->within)
    return is_selected(selection->spans, timeline_memory_owners(timeline)[event]);
  return selection_has_moment(timeline, timeline->trace->memory.start[event], &recorder->hint);
}

static void set_level(const Recorder *recorder, Cell *row, uint32_t event) {
  const Trace *trace = recorder->timeline->trace;
  row[LEVEL_RANK].number = trace->rank;
  row[LEVEL_DEVICE] = recorder->label;
  row[LEVEL_TIME].number = trace->memory.start[event] - trace->start;
  row[LEVEL_ALLOCATED].number = recorder->allocated[event];
  row[LEVEL_RESERVED].number =
      recorder->device->is_cpu ? BLANK : events_arg(&trace->memory, ARG_TOTAL_RESERVED, event);
}

static void add_levels(Recorder *recorder) {
  vec_each (event, &recorder->device->events)
    if (is_event_selected(recorder, *event))
      set_level(recorder, summary_add_record(recorder->summary, RECORDS_OF_LEVELS), *event);
}

// Each slice of time keeps its highest levels and its last.
static void add_outline(Recorder *recorder) {
  enum { SLICES = 400 };
  const int64_t *time = recorder->timeline->trace->memory.start;
  Rows events = {0};
  vec_each (event, &recorder->device->events)
    if (is_event_selected(recorder, *event))
      vec_push(&events, *event);
  for (size_t i = 0; i < events.count;) {
    int64_t end = time[events.items[i]] + (time[vec_last(&events)] - time[events.items[0]]) / SLICES;
    Cell *highest = summary_add_record(recorder->summary, RECORDS_OF_OUTLINES), level[LEVEL_TRACE];
    size_t first = i;
    set_level(recorder, highest, events.items[i]);
    while (++i < events.count && time[events.items[i]] <= end) {
      set_level(recorder, level, events.items[i]);
      for (size_t column = LEVEL_ALLOCATED; column <= LEVEL_RESERVED; column++)
        highest[column].number = max_i64(highest[column].number, level[column].number);
    }
    if (i > first + 1)
      set_level(recorder, summary_add_record(recorder->summary, RECORDS_OF_OUTLINES), events.items[i - 1]);
  }
  vec_free(&events);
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

// A memory snapshot has no ops, but names the code behind each block.
static const char *holder_name(Timeline *timeline, const Events *memory, size_t event, uint32_t span) {
  const Trace *trace = timeline->trace;
  const char *stated = trace_arg_text(trace, memory, ARG_HOLDER, event);
  if (stated)
    return stated;
  return span == NONE ? "(outside any op)"
                      : timeline_names(timeline)->label[trace->host.name[holder_of(timeline, span)]];
}

static Cell *holder_row(Recorder *recorder, int64_t peak, const char *name, const char *annotation) {
  Cell key[] = {table_text(recorder->records, name), table_text(recorder->records, annotation)};
  size_t position = recorder->first_record + pool_intern(&recorder->holders, key, sizeof key);
  if (position < recorder->records->row_count)
    return table_row(recorder->records, position);
  Cell *row = summary_add_record(recorder->summary, RECORDS_OF_HOLDERS);
  row[HOLDER_RANK].number = recorder->timeline->trace->rank;
  row[HOLDER_DEVICE] = recorder->label;
  row[HOLDER_NAME] = key[0];
  row[HOLDER_ANNOTATION] = key[1];
  row[HOLDER_PEAK].number = peak;
  return row;
}

static void add_block(Recorder *recorder, int64_t peak, uint32_t event, int64_t bytes) {
  Timeline *timeline = recorder->timeline;
  const Stacks *annotations = timeline_stacks(timeline, BY_ANNOTATION);
  uint32_t span = timeline_memory_owners(timeline)[event],
           node = span == NONE ? EMPTY_STACK : annotations->node[span];
  Cell *row = holder_row(recorder, peak, holder_name(timeline, &timeline->trace->memory, event, span),
                         stack_tree_frame(&annotations->tree, node));
  add_recorded(&row[HOLDER_HELD].number, bytes);
  add_recorded(&row[HOLDER_BLOCKS].number, 1);
}

static void add_holders(Recorder *recorder) {
  const Events *memory = &recorder->timeline->trace->memory;
  const uint32_t *first = recorder->device->events.items, *peak_end = NULL;
  int64_t peak = BLANK;
  vec_each (event, &recorder->device->events) {
    if (!is_event_selected(recorder, *event))
      continue;
    if (!peak_end) { // memory may be at its peak before any event
      peak = event == first ? recorder->device->initial_level : recorder->allocated[event[-1]];
      peak_end = event;
    }
    if (recorder->allocated[*event] > peak) {
      peak = recorder->allocated[*event];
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
      add_block(recorder, peak, *event, bytes);
      add_to(&unexplained, -bytes);
    }
  }
  if (unexplained > 0 || pool_count(&addresses) == 0)
    holder_row(recorder, peak, memory->args[ARG_ADDRESS] ? "(before the trace)" : "(no addresses recorded)",
               NULL)[HOLDER_HELD]
        .number = unexplained;
  pool_free(&addresses);
}

static Cell device_label(Table *records, bool is_cpu, int64_t id) {
  char number[NUMBER_TEXT_SIZE];
  decimal_format(number, id, 0, '.');
  return table_text(records, is_cpu ? "cpu" : number);
}

static void record_each_device(Timeline *timeline, Summary *summary, RecordType type,
                               void (*add)(Recorder *)) {
  const MemoryLevels *levels = timeline_memory_levels(timeline);
  Table *records = &summary->records[type];
  vec_each (device, &levels->devices) {
    Recorder recorder = {.summary = summary,
                         .records = records,
                         .timeline = timeline,
                         .device = device,
                         .allocated = levels->allocated,
                         .label = device_label(records, device->is_cpu, device->id),
                         .first_record = records->row_count};
    add(&recorder);
    pool_free(&recorder.holders);
  }
}

// A row for each device and op, with its largest request.
static void add_failures(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  const Events *failed = &trace->failed_allocations;
  const Selection *selection = timeline_selection(timeline);
  Table *records = &summary->records[RECORDS_OF_HOLDERS];
  size_t first_record = records->row_count, hint = 0;
  Pool index = {0};
  for (size_t event = 0; event < failed->count; event++) {
    uint32_t span = timeline_span_at(timeline, failed->thread[event], failed->start[event]);
    if (selection->within ? !is_selected(selection->spans, span)
                          : !selection_has_moment(timeline, failed->start[event], &hint))
      continue;
    const Stacks *annotations = timeline_stacks(timeline, BY_ANNOTATION);
    Cell key[] = {device_label(records, !memory_is_on_device(failed, event),
                               or_zero(events_arg(failed, ARG_DEVICE_ID, event))),
                  table_text(records, holder_name(timeline, failed, event, span))};
    size_t position = first_record + pool_intern(&index, key, sizeof key);
    Cell *row = position < records->row_count ? table_row(records, position)
                                              : summary_add_record(summary, RECORDS_OF_HOLDERS);
    row[HOLDER_RANK].number = trace->rank;
    row[HOLDER_DEVICE] = key[0];
    row[HOLDER_NAME].text = OUT_OF_MEMORY_ROW;
    row[HOLDER_ANNOTATION] = table_text(
        records, stack_tree_frame(&annotations->tree, span == NONE ? EMPTY_STACK : annotations->node[span]));
    row[HOLDER_FAILED_OP] = key[1];
    row[HOLDER_FAILED_BYTES].number =
        max_i64(row[HOLDER_FAILED_BYTES].number, events_arg(failed, ARG_BYTES, event));
    add_recorded(&row[HOLDER_BLOCKS].number, 1);
  }
  pool_free(&index);
}

void add_holder_records(Timeline *timeline, Summary *summary) {
  record_each_device(timeline, summary, RECORDS_OF_HOLDERS, add_holders);
  add_failures(timeline, summary);
}

void add_level_records(Timeline *timeline, Summary *summary) {
  record_each_device(timeline, summary, RECORDS_OF_LEVELS, add_levels);
}

void add_outline_records(Timeline *timeline, Summary *summary) {
  record_each_device(timeline, summary, RECORDS_OF_OUTLINES, add_outline);
}
