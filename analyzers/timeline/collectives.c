#include "analyzers/timeline/collectives.h"

#include "analyzers/cost/dtypes.h"
#include "analyzers/cost/op_cost.h"
#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/collectives_on_host.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

typedef struct {
  Timeline *timeline;
  const Trace *trace;
  TraceCollectives *found;
  // Collectives repeat, and to read a name or a shape is slow.
  Pool names, inputs;
  Vec(Operation) operations;
  Vec(int64_t) input_bytes;
} Finder;

void collectives_needs(TraceNeeds *needs) {
  needs->comm_calls = true;
  needs->args |= ARG_BIT(ARG_COLLECTIVE) | ARG_BIT(ARG_GROUP) | ARG_BIT(ARG_GROUP_RANKS) |
                 ARG_BIT(ARG_DTYPE) | ARG_BIT(ARG_ELEMENTS_IN) | ARG_BIT(ARG_ELEMENTS_OUT) |
                 ARG_BIT(ARG_GROUP_SIZE) | ARG_BIT(ARG_COLLECTIVE_SEQUENCE) | ARG_BIT(ARG_SHAPES) |
                 ARG_BIT(ARG_TYPES);
}

static Operation operation_named(Finder *finder, const char *name) {
  uint32_t id = pool_intern(&finder->names, &name, sizeof name);
  vec_extend(&finder->operations, (size_t)id + 1, operation_of(name));
  return finder->operations.items[id];
}

static int64_t input_bytes_of(Finder *finder, uint32_t span) {
  const Trace *trace = finder->trace;
  const char *args[] = {trace_arg_text(trace, &trace->host, ARG_SHAPES, span),
                        trace_arg_text(trace, &trace->host, ARG_TYPES, span)};
  uint32_t id = pool_intern(&finder->inputs, args, sizeof args);
  if (id == finder->input_bytes.count)
    vec_push(&finder->input_bytes, fixed_point(first_input_bytes(args[0], args[1]), 1));
  return finder->input_bytes.items[id];
}

static void read_args(const Trace *trace, const Events *events, size_t row, Collective *collective) {
  collective->name = trace_arg_text(trace, events, ARG_COLLECTIVE, row);
  collective->group = trace_arg_text(trace, events, ARG_GROUP, row);
  collective->members = trace_arg_text(trace, events, ARG_GROUP_RANKS, row);
  collective->group_size = events_arg(events, ARG_GROUP_SIZE, row);
  collective->sequence = events_arg(events, ARG_COLLECTIVE_SEQUENCE, row);
  const char *dtype = trace_arg_text(trace, events, ARG_DTYPE, row);
  int64_t elements =
      max_i64(events_arg(events, ARG_ELEMENTS_IN, row), events_arg(events, ARG_ELEMENTS_OUT, row));
  collective->bytes = dtype && elements >= 0 ? fixed_point((double)elements, dtype_size(dtype)) : BLANK;
}

// `label` is the span, such as nccl:all_reduce, whose name and shapes stand in for missing args; or NONE.
static void complete(Finder *finder, Collective *collective, uint32_t label) {
  const Trace *trace = finder->trace;
  const char *kernel = collective->device_event == NONE
                           ? NULL
                           : trace_text(trace, trace->device.name[collective->device_event]);
  if (!collective->name)
    collective->name = label != NONE ? trace_text(trace, trace->host.name[label]) : kernel;
  collective->operation = operation_named(finder, collective->name);
  if (collective->operation == OPERATION_UNKNOWN)
    collective->operation = operation_named(finder, kernel);
  if (!collective->group && trace->groups.count == 1) {
    collective->group = trace_text(trace, trace->groups.items[0].name);
    collective->group_size = max_i64(collective->group_size, trace->groups.items[0].size);
  }
  if (collective->bytes == BLANK && label != NONE) {
    bool is_one_share =
        collective->operation == OPERATION_ALL_GATHER || collective->operation == OPERATION_GATHER;
    int64_t shares = is_one_share ? collective->group_size : 1;
    collective->bytes = shares > 0 ? scaled(input_bytes_of(finder, label), shares, 1) : BLANK;
  }
  vec_push(&finder->found->list, *collective);
}

// A launch lies just inside its label, and that inside the op with the collective's args.
static void add_kernel(Finder *finder, uint32_t event) {
  enum { MOST_LEVELS = 4 };
  const Trace *trace = finder->trace;
  const uint32_t *parent = timeline_nesting(finder->timeline)->parent;
  const Launches *launches = timeline_launches(finder->timeline);
  Collective collective = {.device_event = event,
                           .span = launches->launch[event],
                           .start = trace->device.start[event],
                           .duration = trace->device.duration[event]};
  read_args(trace, &trace->device, event, &collective);
  uint32_t label = NONE, span = launches->owner[event];
  for (int level = 0; level < MOST_LEVELS && span != NONE; level++, span = parent[span]) {
    uint32_t call = collective.name ? NONE : trace_comm_call(trace, span);
    if (call != NONE)
      read_args(trace, &trace->comm_calls, call, &collective);
    if (label == NONE && span_launches_collective(trace_text(trace, trace->host.name[span])))
      label = span;
  }
  complete(finder, &collective, label);
}

static void add_host_spans(Finder *finder) {
  const Events *host = &finder->trace->host;
  Rows spans = host_collectives(finder->trace);
  vec_each (span, &spans) {
    Collective collective = {.device_event = NONE,
                             .span = *span,
                             .start = host->start[*span],
                             .duration = host->duration[*span],
                             .bytes = BLANK,
                             .group_size = BLANK,
                             .sequence = BLANK};
    complete(finder, &collective, *span);
  }
  vec_free(&spans);
}

const TraceCollectives *timeline_collectives(Timeline *timeline) {
  const TraceCollectives *made = timeline_claim(timeline, &timeline->collectives);
  if (made)
    return made;
  Finder finder = {
      .timeline = timeline, .trace = timeline->trace, .found = TIMELINE_NEW(timeline, TraceCollectives, 1)};
  vec_reserve(&finder.operations, 1);
  vec_reserve(&finder.input_bytes, 1);
  bool *is_communication = timeline_find_communication(timeline);
  for (uint32_t event = 0; event < finder.trace->device.count; event++)
    if (is_communication[event])
      add_kernel(&finder, event);
  free(is_communication);
  if (finder.found->list.count == 0)
    add_host_spans(&finder);
  pool_free(&finder.names);
  pool_free(&finder.inputs);
  vec_free(&finder.operations);
  vec_free(&finder.input_bytes);
  timeline_own(timeline, finder.found->list.items);
  return timeline_publish(timeline, &timeline->collectives, finder.found);
}

bool collective_is_selected(Timeline *timeline, const Collective *collective) {
  const Selection *selection = timeline_selection(timeline);
  return collective->device_event == NONE ? is_selected(selection->spans, collective->span)
                                          : is_selected(selection->device_events, collective->device_event);
}
