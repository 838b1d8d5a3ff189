// Each function here is named by a row of DIMENSION_TABLE. It returns NULL for a blank, or else text that
// lasts as long as its source does, and that stands at the same address for the same value.
#include "analyzers/reduce/dimension_values.h"

#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/costs.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/steps.h"

static inline const char *recall(const ValueSource *source, uint32_t id) {
  return id < source->known.count ? source->known.items[id] : NULL;
}

// Keeps what has been written to `source->text`.
static const char *remember(ValueSource *source, uint32_t id) {
  vec_extend(&source->known, (size_t)id + 1, NULL);
  source->known.items[id] = pool_keep(&source->texts, buffer_text(&source->text));
  source->text.count = 0;
  return source->known.items[id];
}

static const char *number_text(ValueSource *source, uint32_t id, int64_t number) {
  if (number == BLANK || recall(source, id))
    return recall(source, id);
  buffer_printf(&source->text, "%jd", (intmax_t)number);
  return remember(source, id);
}

static inline const char *innermost_frames(ValueSource *source, const Subject *subject, size_t count) {
  if (subject->span == NONE)
    return NULL;
  uint32_t node = source->stacks->node[subject->span];
  if (recall(source, node))
    return recall(source, node);
  stack_tree_text(&source->stacks->tree, node, count, &source->text);
  return remember(source, node);
}

static const char *no_value(ValueSource *source, const Subject *subject) {
  (void)source, (void)subject;
  return NULL;
}

static const char *shapes_of(ValueSource *source, const Subject *subject) {
  const Trace *trace = source->timeline->trace;
  if (subject->op == NONE)
    return NULL;
  const char *shapes = trace_arg_text(trace, &trace->host, ARG_SHAPES, subject->op);
  return shapes && *shapes ? shapes : "[]";
}

static const char *stack_of(ValueSource *source, const Subject *subject) {
  return innermost_frames(source, subject, source->depth ? source->depth : DEFAULT_STACK_DEPTH);
}

static const char *path_of(ValueSource *source, const Subject *subject) {
  return innermost_frames(source, subject, source->stacks->has_real_names ? 1 : DEFAULT_STACK_DEPTH);
}

static const char *frame_of(ValueSource *source, const Subject *subject) {
  return innermost_frames(source, subject, 1);
}

static const char *launching_op_of(ValueSource *source, const Subject *subject) {
  Timeline *timeline = source->timeline;
  if (subject->device_event == NONE)
    return NULL;
  uint32_t owner = timeline_launches(timeline)->owner[subject->device_event];
  return owner == NONE ? UNATTRIBUTED : timeline_names(timeline)->label[timeline->trace->host.name[owner]];
}

static const char *class_of(ValueSource *source, const Subject *subject) {
  Timeline *timeline = source->timeline;
  if (subject->device_event == NONE)
    return NULL;
  return class_name(timeline->options->classes, timeline_classes(timeline)[subject->device_event]);
}

static const char *dtype_of(ValueSource *source, const Subject *subject) {
  const SpanCosts *costs = timeline_costs(source->timeline);
  uint32_t call = subject->op == NONE ? NONE : costs->call[subject->op];
  if (call == NONE || !*costs->calls.items[call].dtype || recall(source, call))
    return recall(source, call);
  buffer_add(&source->text, costs->calls.items[call].dtype);
  return remember(source, call);
}

static const char *step_of(ValueSource *source, const Subject *subject) {
  return subject->step == NONE
             ? NULL
             : number_text(source, subject->step,
                           timeline_steps(source->timeline)->list.items[subject->step].number);
}

static const char *step_type_of(ValueSource *source, const Subject *subject) {
  return subject->step == NONE
             ? NULL
             : STEP_TYPE_NAMES[timeline_steps(source->timeline)->list.items[subject->step].type];
}

static const char *phase_of(ValueSource *source, const Subject *subject) {
  return PHASE_NAMES[phase_of_subject(source->phases, subject, &source->hint)];
}

static const char *rank_of(ValueSource *source, const Subject *subject) {
  (void)subject;
  return number_text(source, 0, source->timeline->trace->rank);
}

static const char *thread_of(ValueSource *source, const Subject *subject) {
  const Trace *trace = source->timeline->trace;
  uint32_t thread = subject->span == NONE ? NONE : trace->host.thread[subject->span];
  if (thread == NONE || recall(source, thread))
    return recall(source, thread);
  if (timeline_names(source->timeline)->has_several_processes)
    buffer_printf(&source->text, "%s/", trace_pid(trace, thread));
  buffer_add(&source->text, trace_tid(trace, thread));
  return remember(source, thread);
}

static const char *device_of(ValueSource *source, const Subject *subject) {
  const Trace *trace = source->timeline->trace;
  return subject->device_event == NONE ? NULL : trace_pid(trace, trace->device.thread[subject->device_event]);
}

static const char *stream_of(ValueSource *source, const Subject *subject) {
  const Trace *trace = source->timeline->trace;
  if (subject->device_event == NONE)
    return NULL;
  const char *stream = trace_arg_text(trace, &trace->device, ARG_STREAM, subject->device_event);
  return stream ? stream : trace_tid(trace, trace->device.thread[subject->device_event]);
}

bool value_source_init(ValueSource *source, Timeline *timeline, Dimension dimension, size_t depth,
                       Error *error) {
#define VALUE_FUNCTION(id, word, column, value, ...) value,
  static const char *(*const FUNCTIONS[])(ValueSource *, const Subject *) = {DIMENSION_TABLE(VALUE_FUNCTION)};
  *source = (ValueSource){.value_of = no_value, .timeline = timeline, .depth = depth};
  if (dimension == BY_SHAPE && !timeline->trace->host.args[ARG_SHAPES])
    return fail(error,
                "the trace has no input shapes; record it with torch.profiler.profile(record_shapes=True), "
                "or under nsys or rocprofv3 with emit_nvtx(record_shapes=True)");
  if (dimension_is(dimension, NESTS) && dimension_is(dimension, OF_FORWARD)) {
    if (!timeline_require_frames(timeline, dimension, error))
      return false;
    source->stacks = timeline_stacks(timeline, dimension);
  }
  if (dimension == BY_PHASE)
    source->phases = timeline_phases(timeline);
  source->value_of = FUNCTIONS[dimension];
  return true;
}

void value_source_free(ValueSource *source) {
  vec_free(&source->known);
  pool_free(&source->texts);
  vec_free(&source->text);
}
