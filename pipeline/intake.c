#include "pipeline/intake.h"

#include "analyzers/timeline/selection.h"
#include "base/parallel.h"
#include "parsers/readers.h"
#include "parsers/xla_hosts.h"
#include "pipeline/stored_piece.h"

bool intake_list(Intake *intake, const Strings *paths, const Request *request, Error *error) {
  if (request->rehearsal) {
    vec_push(&intake->inputs.inputs,
             (Input){.label = "", .format = {.type = INPUT_TRACE, .is_summary = true}});
    return true;
  }
  vec_each (path, paths)
    if (!input_list_add(&intake->inputs, *path, error))
      return false;
  if (paths->count == 0 && !input_list_add(&intake->inputs, "-", error))
    return false;
  number_xla_hosts(&intake->inputs);
  vec_each (input, &intake->inputs.inputs)
    if (!check_not_output(input->path, request, error))
      return false;
  return check_output_is_no_profile(request, error);
}

bool intake_peek(Intake *intake, Error *error) {
  Input *first = intake->inputs.inputs.items;
  if (!first->path || input_open(first, NULL, error))
    return true;
  error_locate(error, first->label);
  return false;
}

void intake_close(Intake *intake, Result *result) {
  notes_add_all(&result->warnings, &intake->inputs.warnings);
  vec_each (input, &intake->inputs.inputs)
    notes_add_all(&result->warnings, &input->warnings);
  census_report(&intake->census, result);
  census_free(&intake->census);
  input_list_free(&intake->inputs);
}

// The reading of one input.
typedef struct {
  struct Queue *queue;
  Intake *intake;
  Input *input;
  size_t trace_count;
  Pool subfolders; // that a summary names
  Vec(size_t) subfolder_numbers;
  // The queue's lock guards the rest.
  Vec(Piece *) pieces;
  size_t merged;
  bool is_done;
  Error *failure;
} Job;

typedef struct Queue {
  const Request *request;
  Vec(Job) jobs;
  unsigned threads_each;
  size_t most_ahead; // keeps the parts that wait to be merged few

  pthread_mutex_t lock;
  pthread_cond_t advanced;
  size_t head; // the job whose pieces may be merged
  bool is_merging, failed;
  Error *error;
} Queue;

// Whichever thread finds a piece at the head merges it, so none waits for its turn. Errors keep their order
// too, so that the same input always gets the blame. Call it with the lock held.
static void merge_in_order(Queue *queue) {
  if (queue->is_merging)
    return;
  queue->is_merging = true;
  while (!queue->failed && queue->head < queue->jobs.count) {
    Job *job = &queue->jobs.items[queue->head];
    if (job->merged < job->pieces.count) {
      Piece *piece = job->pieces.items[job->merged++];
      pthread_mutex_unlock(&queue->lock);
      bool succeeded = admit(&job->intake->admission, piece, queue->error);
      pthread_mutex_lock(&queue->lock);
      queue->failed = !succeeded;
    } else if (job->failure) {
      *queue->error = *job->failure;
      error_locate(queue->error, job->input->label);
      queue->failed = true;
    } else if (job->is_done) {
      queue->head++;
    } else {
      break;
    }
  }
  queue->is_merging = false;
  pthread_cond_broadcast(&queue->advanced);
}

// Takes the piece over. False if there is none, or reading should stop.
static bool hand_in(Job *job, Piece *piece, Error *error) {
  Queue *queue = job->queue;
  if (!piece)
    return false;
  pthread_mutex_lock(&queue->lock);
  vec_push(&job->pieces, piece);
  merge_in_order(queue);
  bool goes_on = !queue->failed;
  pthread_mutex_unlock(&queue->lock);
  return goes_on || fail(error, "stopped");
}

static bool take_trace(void *context, Trace *trace, Error *error) {
  Job *job = context;
  const Consumer *consumer = &job->intake->consumer;
  bool is_first = job->trace_count++ == 0;
  if (trace->rank == BLANK && job->input->host_count > 1) {
    trace->rank = job->input->host;
    trace->world_size = job->input->host_count;
  }
  return hand_in(job, piece_of_trace(consumer, job->input, trace, is_first, job->queue->threads_each, error),
                 error);
}

static bool take_raw_tables(void *context, RawTables *raw_tables, Error *error) {
  Job *job = context;
  const Consumer *consumer = &job->intake->consumer;
  if (!consumer->reduce_raw_tables)
    return fail(error,
                "%s needs a trace, and this is a table of totals; record one with prof.export_chrome_trace()",
                job->queue->request->command);
  const TimelineOptions *filters = &consumer->timeline;
  if (filters->within || filters->has_step_range || filters->step_types || filters->ranks)
    return fail(error,
                "--within, --steps, --step-type and --ranks need a trace, and this is a table of totals");
  return hand_in(job, piece_of_raw_tables(consumer, job->input, raw_tables, error), error);
}

// The subfolders of one summary are none of any other's.
static size_t subfolder_in_summary(Job *job, size_t subfolder) {
  if (subfolder == 0)
    return 0;
  uint32_t id = pool_intern(&job->subfolders, &subfolder, sizeof subfolder);
  pthread_mutex_lock(&job->queue->lock);
  vec_extend(&job->subfolder_numbers, (size_t)id + 1, ++job->intake->inputs.subfolders);
  pthread_mutex_unlock(&job->queue->lock);
  return job->subfolder_numbers.items[id];
}

static bool take_stored(void *context, const StoredTrace *stored, Error *error) {
  Job *job = context;
  const Consumer *consumer = &job->intake->consumer;
  if (!consumer->recall || consumer->timeline.scaling)
    return fail(error, "%s%s needs a trace, and this is a summary", job->queue->request->command,
                consumer->timeline.scaling ? " --scale" : "");
  About about;
  Piece *piece = recall_about(stored, &about, error)
                     ? piece_of_stored(consumer, job->input, stored, &about, error)
                     : NULL;
  if (piece)
    piece->entry.subfolder = subfolder_in_summary(job, about.subfolder);
  return hand_in(job, piece, error);
}

static void run_job(void *context, size_t index) {
  Queue *queue = context;
  Job *job = &queue->jobs.items[index];
  pthread_mutex_lock(&queue->lock);
  while (index > queue->head + queue->most_ahead && !queue->failed)
    pthread_cond_wait(&queue->advanced, &queue->lock);
  bool is_wanted = !queue->failed;
  pthread_mutex_unlock(&queue->lock);
  if (!is_wanted)
    return;

  Progress *progress = queue->request->progress;
  Recipient recipient = {
      &job->intake->consumer.needs, queue->threads_each, take_trace, take_raw_tables, job, take_stored};
  Error error;
  bool succeeded = input_open(job->input, progress ? &progress->bytes_read : NULL, &error) &&
                   input_read(job->input, &recipient, &error);
  input_close(job->input);

  pthread_mutex_lock(&queue->lock);
  job->is_done = true;
  if (!succeeded)
    *(job->failure = NEW_ARRAY(Error, 1)) = error;
  merge_in_order(queue);
  pthread_mutex_unlock(&queue->lock);
}

// Returns how many inputs to read at once.
static size_t share_threads(Queue *queue, size_t threads) {
  enum { SMALL_INPUT = 2 << 20, MOST_LARGE_AT_ONCE = 4, AHEAD_FOR_EACH = 8 };
  size_t at_once = min_size(threads, queue->jobs.count);
  vec_each (job, &queue->jobs)
    at_once = job->input->size > SMALL_INPUT ? min_size(at_once, MOST_LARGE_AT_ONCE) : at_once;
  at_once = max_size(at_once, 1);
  // With few inputs each takes a second thread, so that none idles while the last is read.
  size_t least_each = queue->jobs.count > 2 * at_once ? 1 : min_size(threads, 2);
  queue->threads_each = (unsigned)max_size(threads / at_once, least_each);
  queue->most_ahead = AHEAD_FOR_EACH * at_once;
  return at_once;
}

static bool prepare(Intake *intake, const Request *request, Error *error) {
  Consumer *consumer = &intake->consumer;
  intake->admission = (Admission){.consumer = consumer, .census = &intake->census};
  selection_needs(&consumer->timeline, &consumer->needs);
  consumer->captures = &intake->captures;
  vec_each (path, &request->capture_paths)
    if (!check_not_output(*path, request, error))
      return false;
  return capture_files_read(&intake->captures, &request->capture_paths, &intake->inputs, &consumer->needs,
                            (unsigned)request->threads, error);
}

bool intakes_read(Intake *const *intakes, size_t count, const Request *request, Error *error) {
  for (size_t i = 0; i < count && request->rehearsal; i++)
    request->rehearsal->take_note(request->rehearsal->context, &intakes[i]->consumer);
  if (request->rehearsal)
    return fail(error, "a rehearsal reads nothing");
  Queue queue = {.request = request,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .advanced = PTHREAD_COND_INITIALIZER,
                 .error = error};
  for (size_t i = 0; i < count; i++) {
    queue.failed = queue.failed || !prepare(intakes[i], request, error);
    vec_each (input, &intakes[i]->inputs.inputs) {
      vec_push(&queue.jobs, (Job){.queue = &queue, .intake = intakes[i], .input = input});
      if (request->progress)
        request->progress->total_bytes += input->size;
    }
  }
  parallel_for((unsigned)share_threads(&queue, request->threads), queue.jobs.count, run_job, &queue);
  vec_each (job, &queue.jobs) {
    while (job->merged < job->pieces.count)
      piece_free(job->pieces.items[job->merged++], &job->intake->consumer);
    vec_free(&job->pieces);
    pool_free(&job->subfolders);
    vec_free(&job->subfolder_numbers);
    free(job->failure);
  }
  vec_free(&queue.jobs);
  for (size_t i = 0; i < count; i++) {
    Intake *intake = intakes[i];
    queue.failed = queue.failed || !admission_finish(&intake->admission, error) ||
                   !census_check_filters(&intake->census, &intake->consumer.timeline, error);
    admission_free(&intake->admission);
    capture_files_free(&intake->captures);
  }
  return !queue.failed;
}
