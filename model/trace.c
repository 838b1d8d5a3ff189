#include "model/trace.h"

_Static_assert(offsetof(Trace, flow_ends) == offsetof(Trace, tables[TRACE_TABLE_COUNT - 1]),
               "count the tables");

const char *const SETTING_NAMES[SETTING_COUNT] = {"record_shapes", "profile_memory", "with_stack"};

void add_setting_names(Buffer *out, unsigned settings) {
  buffer_add(out, settings ? "" : "none");
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    if (settings >> i & 1)
      buffer_printf(out, "%s%s", SETTING_NAMES[i], settings >> (i + 1) ? " " : "");
}

void trace_init(Trace *trace) {
  *trace = (Trace){.rank = BLANK, .world_size = BLANK, .device_memory = BLANK, .multiprocessors = BLANK};
  pool_intern_text(&trace->strings, "");
}

void trace_measure_again(Trace *trace) {
  Range extent =
      events_extent(&trace->host, events_extent(&trace->device, events_extent(&trace->other, NO_EXTENT)));
  trace->start = extent.first;
  trace->end = extent.last;
}

void trace_free(Trace *trace) {
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    events_free(&trace->tables[i]);
  pool_free(&trace->strings);
  pool_free(&trace->thread_labels);
  pool_free(&trace->threads);
  pool_free(&trace->named_lanes);
  vec_free(&trace->lane_names);
  vec_each (group, &trace->groups)
    vec_free(&group->ranks);
  vec_free(&trace->groups);
  vec_free(&trace->devices);
}

static const char *lane_name(const Trace *trace, Thread lane) {
  uint32_t index = pool_find(&trace->named_lanes, &lane, sizeof lane);
  return index == NONE ? "" : pool_text(&trace->thread_labels, trace->lane_names.items[index]);
}

const char *trace_process_name(const Trace *trace, uint32_t thread) {
  return lane_name(trace, (Thread){trace_thread(trace, thread).pid, NONE});
}

const char *trace_thread_name(const Trace *trace, uint32_t thread) {
  return lane_name(trace, trace_thread(trace, thread));
}

uint32_t trace_comm_call(const Trace *trace, size_t host_row) {
  const Events *host = &trace->host, *calls = &trace->comm_calls;
  uint32_t thread = host->thread[host_row];
  int64_t start = host->start[host_row];
  size_t row = 0;
  for (size_t end = calls->count; row < end;) {
    size_t middle = (row + end) / 2;
    if (calls->thread[middle] != thread ? calls->thread[middle] < thread : calls->start[middle] < start)
      row = middle + 1;
    else
      end = middle;
  }
  for (; row < calls->count && calls->thread[row] == thread && calls->start[row] == start; row++)
    if (calls->name[row] == host->name[host_row] && calls->id[row] == host->id[host_row])
      return (uint32_t)row;
  return NONE;
}

int64_t profiler_step_number(const char *name) {
  static const char PREFIX[] = "ProfilerStep#";
  if (!starts_with(name, PREFIX))
    return BLANK;
  Slice digits = slice_of(name + strlen(PREFIX));
  int64_t number;
  bool is_number = strspn(digits.begin, "0123456789") == slice_length(digits) &&
                   decimal_parse(digits.begin, digits.end, 0, &number);
  return is_number ? number : BLANK;
}
