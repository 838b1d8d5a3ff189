#include "cli/pipeline.h"

#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "base/parallel.h"
#include "cli/messages.h"
#include "model/limits.h"
#include "parsers/readers.h"

typedef struct {
  InputList *inputs;
  const Consumer *consumer;
  TraceNeeds needs;
  unsigned threads_each;
  Reading *reading;
  Progress progress;

  pthread_mutex_t lock;
  pthread_cond_t turn_changed;
  size_t turn; // the input that may use the consumer
  bool failed;
  Error *error;
} Pipeline;

typedef struct {
  Pipeline *pipeline;
  size_t index, traces;
} Task;

// False if an earlier input has failed.
static bool wait_for_turn(Pipeline *pipeline, size_t index) {
  pthread_mutex_lock(&pipeline->lock);
  while (pipeline->turn < index && !pipeline->failed)
    pthread_cond_wait(&pipeline->turn_changed, &pipeline->lock);
  bool failed = pipeline->failed;
  pthread_mutex_unlock(&pipeline->lock);
  return !failed;
}

static void note_oddities(Reading *reading, const Oddities *oddities, const char *file) {
  for (Oddity oddity = 0; oddity < ODDITY_COUNT; oddity++) {
    if (reading->oddities.count[oddity] == 0) {
      reading->oddities.first_place[oddity] = oddities->first_place[oddity];
      reading->first_file[oddity] = file;
    }
    reading->oddities.count[oddity] += oddities->count[oddity];
  }
}

// Several traces in one input, or one file named twice, are told apart by a number.
static const char *unique_label(Reading *reading, const char *label, size_t traces_before) {
  Buffer text = {0};
  for (size_t number = traces_before + 1;
       text.count == 0 || pool_find(&reading->files, text.items, text.count) != NONE; number++) {
    text.count = 0;
    buffer_add_utf8(&text, slice_of(label));
    if (number > 1)
      buffer_printf(&text, "#%zu", number);
  }
  const char *kept = pool_keep(&reading->files, buffer_text(&text));
  vec_free(&text);
  return kept;
}

static bool check_steps(const Consumer *consumer, Timeline *timeline, Reading *reading, Error *error) {
  const TimelineOptions *options = timeline->options;
  const Steps *steps = timeline_host_steps(timeline);
  vec_each (step, &steps->list)
    if (steps->are_marked)
      pool_intern(&reading->steps, (int64_t[]){(int64_t)timeline->origin.run, step->number},
                  2 * sizeof(int64_t));
  bool are_required = options->step_pattern.text || options->has_step_range;
  if (!steps->are_marked && (are_required || consumer->needs_steps)) {
    Buffer advice = {0};
    steps_suggest_names(timeline, &advice);
    if (options->step_pattern.text)
      error_set(error, "no span's name matches '%s'; %s", options->step_pattern.text, buffer_text(&advice));
    else if (are_required)
      error_set(error, "the trace marks no steps to choose from; %s", buffer_text(&advice));
    else if (pool_count(&reading->notes) == 0)
      notes_add(&reading->notes, "the trace marks no steps, so all of it counts as one; %s",
                buffer_text(&advice));
    vec_free(&advice);
  }
  return steps->are_marked || !are_required;
}

static void note_selection(Timeline *timeline, Reading *reading) {
  const Selection *selection = timeline_selection(timeline);
  reading->selected_steps += selection->step_count;
  reading->found_within |= selection->found_within;
  if (selection->leaves_out_warm_up)
    notes_add(&reading->notes, "a first step that waits for the warm-up's device work is left out");
}

static bool refuse_empty(const Trace *trace, Error *error) {
  Oddity loss = oddities_first_loss(&trace->oddities);
  if (loss != ODDITY_COUNT)
    return fail(error,
                "no whole event could be read, so this is a damaged trace or no trace: %s (at byte %ju)",
                ODDITY_INFO[loss].description, (uintmax_t)trace->oddities.first_place[loss]);
  return fail(
      error,
      "nothing was recorded: the trace has no ops, annotations or kernels; check that the profiler was "
      "active, and that prof.step() was called often enough for its schedule");
}

static bool take_trace(void *context, Trace *trace, Error *error) {
  Task *task = context;
  Pipeline *pipeline = task->pipeline;
  const Consumer *consumer = pipeline->consumer;
  Reading *reading = pipeline->reading;
  const Input *input = &pipeline->inputs->inputs.items[task->index];
  // A later trace on a pipe that is cut before its first event leaves the earlier ones standing.
  bool is_lost =
      !trace_has_work(trace) && task->traces > 0 && oddities_first_loss(&trace->oddities) != ODDITY_COUNT;
  if (!trace_has_work(trace) && !is_lost)
    return refuse_empty(trace, error);
  Timeline timeline = {.trace = trace, .options = &consumer->timeline, .threads = pipeline->threads_each};
  bool taken = wait_for_turn(pipeline, task->index) || fail(error, "stopped");
  if (taken)
    timeline.origin.file = unique_label(reading, input->label, task->traces++);
  if (taken && !is_lost) {
    timeline.origin.run = runs_assign(&reading->runs, &timeline, input->subfolder);
    reading->traces++;
    pool_intern(&reading->ranks, &trace->rank, sizeof trace->rank);
    taken = check_steps(consumer, &timeline, reading, error) &&
            consumer->take_trace(consumer->context, &timeline, error);
    note_selection(&timeline, reading);
  }
  if (taken)
    note_oddities(reading, &trace->oddities, timeline.origin.file);
  timeline_free(&timeline);
  return taken;
}

static bool take_sheets(void *context, Sheets *sheets, Error *error) {
  Task *task = context;
  Pipeline *pipeline = task->pipeline;
  const Consumer *consumer = pipeline->consumer;
  const TimelineOptions *options = &consumer->timeline;
  if (!consumer->take_sheets)
    return fail(error,
                "%s needs a trace, and this is a table of totals; record one with prof.export_chrome_trace()",
                consumer->command);
  if (options->within || options->has_step_range)
    return fail(error, "--within and --steps need a trace, and this is a table of totals");
  if (!wait_for_turn(pipeline, task->index))
    return true;
  const char *label = unique_label(pipeline->reading, pipeline->inputs->inputs.items[task->index].label, 0);
  pipeline->reading->summaries += sheets->delimiter ? sheets->list.count : 1;
  bool succeeded = consumer->take_sheets(consumer->context, sheets, label, error);
  note_oddities(pipeline->reading, &sheets->oddities, label);
  return succeeded;
}

static void read_input(void *context, size_t index) {
  Task task = {.pipeline = context, .index = index};
  Pipeline *pipeline = task.pipeline;
  Input *input = &pipeline->inputs->inputs.items[index];
  Recipient recipient = {&pipeline->needs, pipeline->threads_each, take_trace, take_sheets, &task};
  if (!wait_for_turn(pipeline, 0))
    return;
  Error error;
  bool succeeded =
      input_open(input, &pipeline->progress.bytes_read, &error) && input_read(input, &recipient, &error);
  input_close(input);
  // Errors wait their turn too, so that the same input always gets the blame.
  if (!wait_for_turn(pipeline, index))
    return;
  pthread_mutex_lock(&pipeline->lock);
  pipeline->turn++;
  if (!succeeded) {
    error_locate(&error, input->label);
    *pipeline->error = error;
    pipeline->failed = true;
  }
  pthread_cond_broadcast(&pipeline->turn_changed);
  pthread_mutex_unlock(&pipeline->lock);
}

static bool check_filters(const TimelineOptions *options, const Reading *reading, Error *error) {
  if (options->within && !reading->found_within)
    return fail(
        error,
        "no annotation or module is named '%s'; tracecsv stacks --by annotation or --by module lists them",
        options->within);
  if (options->has_step_range && reading->selected_steps == 0)
    return fail(error, "no step is in the range of --steps; tracecsv steps lists them");
  return true;
}

bool pipeline_run(InputList *inputs, const Consumer *consumer, unsigned threads, bool quiet, Reading *reading,
                  Error *error) {
  enum { SMALL_INPUT = 2 * MIB, MOST_LARGE_AT_ONCE = 4 };
  uint64_t total_bytes = 0;
  size_t at_once = min_size(threads, inputs->inputs.count);
  vec_each (input, &inputs->inputs) {
    total_bytes += input->size;
    at_once = input->size > SMALL_INPUT ? min_size(at_once, MOST_LARGE_AT_ONCE) : at_once;
  }
  at_once = max_size(at_once, 1);
  // With few inputs each takes a second thread, so that none idles while the last is read.
  size_t least_each = inputs->inputs.count > 2 * at_once ? 1 : min_size(threads, 2);
  Pipeline pipeline = {.inputs = inputs,
                       .consumer = consumer,
                       .needs = consumer->needs,
                       .threads_each = (unsigned)max_size(threads / at_once, least_each),
                       .reading = reading,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turn_changed = PTHREAD_COND_INITIALIZER,
                       .error = error};
  selection_needs(&consumer->timeline, &pipeline.needs);
  progress_start(&pipeline.progress, total_bytes, quiet);
  parallel_for((unsigned)at_once, inputs->inputs.count, read_input, &pipeline);
  progress_stop(&pipeline.progress);
  return !pipeline.failed && check_filters(&consumer->timeline, reading, error);
}
