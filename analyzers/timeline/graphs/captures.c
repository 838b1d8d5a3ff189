#include "analyzers/timeline/graphs/captures.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/stacks.h"
#include "base/search.h"

void captures_needs(TraceNeeds *needs) {
  needs->args |= ARG_BIT(ARG_LAUNCH_KERNEL);
}

// The outermost runtime calls with such names, in order of time.
static Rows calls_where(const Trace *trace, bool (*test)(const char *name)) {
  const Events *host = &trace->host;
  bool *is_wanted = names_where(trace, test);
  Rows calls = {0};
  for (uint32_t row = 0; row < host->count; row++) {
    if (host->kind[row] != KIND_RUNTIME || !is_wanted[host->name[row]])
      continue;
    bool is_drivers_part = calls.count > 0 && host->thread[vec_last(&calls)] == host->thread[row] &&
                           events_end(host, vec_last(&calls)) > host->start[row] + host->duration[row] / 2;
    if (!is_drivers_part)
      vec_push(&calls, row);
  }
  free(is_wanted);
  sort_rows_by(calls.items, calls.count, host->start);
  return calls;
}

static bool bounds_capture(const char *name) {
  return call_begins_capture(name) || call_ends_capture(name);
}

CaptureSpans find_capture_spans(const Trace *trace) {
  CaptureSpans spans = {0};
  if (!trace_has_name(trace, call_begins_capture))
    return spans;
  Rows calls = calls_where(trace, bounds_capture);
  vec_each (call, &calls) {
    bool is_open = spans.count > 0 && vec_last(&spans).last == INT64_MAX;
    bool begins = call_begins_capture(trace_text(trace, trace->host.name[*call]));
    if (begins && !is_open)
      vec_push(&spans, (Range){trace->host.start[*call], INT64_MAX});
    if (!begins && is_open)
      vec_last(&spans).last = trace->host.start[*call];
  }
  vec_free(&calls);
  return spans;
}

uint32_t capture_span_at(const CaptureSpans *spans, int64_t time) {
  size_t begun = vec_count_by(spans, first, time, 0);
  return begun > 0 && range_holds(spans->items[begun - 1], time) ? (uint32_t)begun - 1 : NONE;
}

typedef struct {
  Captures *captures;
  const Trace *trace;
  const uint32_t *parent;
  const Stacks *stacks;
  uint32_t *span_of_row; // plus one
  Rows path;
  Buffer forward, reversed;
} Recorder;

static uint32_t keep_text(const Recorder *recorder, int64_t string) {
  return pool_intern_text(&recorder->captures->texts, trace_text(recorder->trace, (uint32_t)string));
}

static void set_stack(Recorder *recorder, uint32_t span, uint32_t row) {
  if (recorder->stacks->node[row] == EMPTY_STACK)
    return;
  recorder->reversed.count = 0;
  buffer_add_reversed(
      &recorder->reversed,
      stack_tree_text(&recorder->stacks->tree, recorder->stacks->node[row], SIZE_MAX, &recorder->forward),
      ';');
  events_set_arg(&recorder->captures->spans, ARG_CALL_STACK, span,
                 pool_intern_slice(&recorder->captures->texts, buffer_slice(&recorder->reversed)));
}

static uint32_t add_span(Recorder *recorder, uint32_t row, uint32_t parent) {
  const Events *host = &recorder->trace->host;
  Events *spans = &recorder->captures->spans;
  uint32_t span = (uint32_t)events_add(spans);
  events_copy_row(spans, span, host, row);
  spans->name[span] = host->kind[row] == KIND_RUNTIME
                          ? pool_intern_text(&recorder->captures->texts, CAPTURED_LAUNCH)
                          : keep_text(recorder, host->name[row]);
  for (Arg arg = ARG_FIRST_TEXT; arg < ARG_LIMIT; arg++)
    if (events_arg(spans, arg, span) != BLANK)
      spans->args[arg][span] = keep_text(recorder, spans->args[arg][span]);
  vec_push(&recorder->captures->parents, parent);
  recorder->span_of_row[row] = span + 1;
  return span;
}

// Adds the spans around a launch that began during the capture. The innermost gets the launch's stack.
static uint32_t add_spans_around(Recorder *recorder, uint32_t call, int64_t capture_start) {
  const Events *host = &recorder->trace->host;
  uint32_t row = recorder->parent[call];
  if (row == NONE || host->kind[row] != KIND_OP || host->start[row] < capture_start)
    row = call;
  for (; row != NONE && host->start[row] >= capture_start && !recorder->span_of_row[row];
       row = recorder->parent[row])
    vec_push(&recorder->path, row);
  uint32_t span = row != NONE && host->start[row] >= capture_start ? recorder->span_of_row[row] - 1 : NONE;
  while (recorder->path.count > 0) {
    row = recorder->path.items[--recorder->path.count];
    span = add_span(recorder, row, span);
    set_stack(recorder, span, recorder->path.count == 0 ? call : row);
  }
  return span;
}

static void blank_differing_shapes(Captures *captures, CapturedGraph *kept, const CapturedGraph *twin) {
  static const Arg OF_SHAPES[] = {ARG_SHAPES, ARG_STRIDES, ARG_CONCRETE_INPUTS};
  for (size_t i = 0; i < COUNT_OF(OF_SHAPES); i++) {
    int64_t *values = captures->spans.args[OF_SHAPES[i]];
    for (size_t span = 0; values && span < kept->span_count; span++) {
      if (values[kept->first_span + span] != values[twin->first_span + span]) {
        values[kept->first_span + span] = 0; // the empty text
        kept->has_ambiguous_shapes = true;
      }
    }
  }
}

// Keeps the graph whose launches and spans were added last, unless it is known.
static void finish_graph(Captures *captures, CapturedGraph graph) {
  graph.launch_count = (uint32_t)captures->launches.count - graph.first_launch;
  graph.span_count = (uint32_t)captures->spans.count - graph.first_span;
  uint64_t stacks = 0;
  for (const CapturedLaunch *launch = captures->launches.items + graph.first_launch;
       launch <= &vec_last(&captures->launches); launch++)
    graph.ops = hash_mix(hash_mix(graph.ops, launch->span - graph.first_span),
                         (uint64_t)launch->kernel * KIND_COUNT + launch->kind);
  for (size_t span = graph.first_span; span < captures->spans.count; span++) {
    graph.ops = hash_mix(graph.ops, captures->spans.name[span]);
    stacks = hash_mix(stacks, (uint64_t)events_arg(&captures->spans, ARG_CALL_STACK, span));
  }
  uint32_t known = pool_intern(&captures->identities, (uint64_t[]){graph.ops, stacks, graph.span_count},
                               3 * sizeof(uint64_t));
  if (known == captures->graphs.count) {
    vec_push(&captures->graphs, graph);
    return;
  }
  blank_differing_shapes(captures, &captures->graphs.items[known], &graph);
  captures->launches.count = graph.first_launch;
  captures->spans.count = captures->parents.count = graph.first_span;
}

static bool starts_work(const char *name) {
  return kind_of_work_started_by(name) != KIND_COUNT;
}

static void add_graph(Recorder *recorder, const uint32_t *calls, size_t count, int64_t capture_start) {
  const Trace *trace = recorder->trace;
  Captures *captures = recorder->captures;
  CapturedGraph graph = {.first_launch = (uint32_t)captures->launches.count,
                         .first_span = (uint32_t)captures->spans.count};
  for (const uint32_t *call = calls; call < calls + count; call++) {
    CapturedLaunch launch = {add_spans_around(recorder, *call, capture_start),
                             keep_text(recorder, or_zero(events_arg(&trace->host, ARG_LAUNCH_KERNEL, *call))),
                             kind_of_work_started_by(trace_text(trace, trace->host.name[*call]))};
    vec_push(&captures->launches, launch);
  }
  finish_graph(captures, graph);
}

bool captures_add(Captures *captures, Timeline *timeline) {
  const Trace *trace = timeline->trace;
  CaptureSpans spans = find_capture_spans(trace);
  if (spans.count == 0)
    return false;
  pool_intern_text(&captures->texts, "");
  Recorder recorder = {.captures = captures,
                       .trace = trace,
                       .parent = timeline_nesting(timeline)->parent,
                       .stacks = timeline_stacks(timeline, BY_STACK),
                       .span_of_row = NEW_ZEROED(uint32_t, trace->host.count)};
  Rows calls = calls_where(trace, starts_work);
  size_t next = 0, graphs = 0;
  vec_each (span, &spans) {
    while (next < calls.count && trace->host.start[calls.items[next]] < span->first)
      next++;
    size_t first = next;
    while (next < calls.count && trace->host.start[calls.items[next]] <= span->last)
      next++;
    if (next > first && span->last != INT64_MAX) {
      add_graph(&recorder, calls.items + first, next - first, span->first);
      graphs++;
    }
  }
  vec_free(&calls);
  vec_free(&spans);
  free(recorder.span_of_row);
  vec_free(&recorder.path);
  vec_free(&recorder.forward);
  vec_free(&recorder.reversed);
  return graphs > 0;
}

void captures_free(Captures *captures) {
  vec_free(&captures->graphs);
  vec_free(&captures->launches);
  events_free(&captures->spans);
  vec_free(&captures->parents);
  pool_free(&captures->texts);
  pool_free(&captures->identities);
}
