#include "pipeline/capture_files.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/names.h"
#include "parsers/readers.h"

typedef struct {
  CaptureFiles *files;
  bool found;
} Reading;

static bool take_trace(void *context, Trace *trace, Error *error) {
  (void)error;
  Reading *reading = context;
  Timeline timeline;
  timeline_init(&timeline, trace, &(TimelineOptions){.only_marked_steps = true}, reading->files->threads);
  reading->found |= captures_add(&reading->files->captures, &timeline);
  timeline_free(&timeline);
  return true;
}

static bool take_raw_tables(void *context, RawTables *raw_tables, Error *error) {
  (void)context, (void)raw_tables, (void)error;
  return true;
}

// It opens a source of its own, since the input may be read as a trace too.
static bool read_captures(CaptureFiles *files, const Input *listed, bool *found, Error *error) {
  Input input = {.path = listed->path, .label = listed->label, .parts = listed->parts};
  Reading reading = {files, false};
  Recipient recipient = {&files->needs, files->threads, take_trace, take_raw_tables, .context = &reading};
  bool succeeded = input_open(&input, NULL, error) && input_read(&input, &recipient, error);
  input_close(&input);
  pool_free(&input.warnings);
  *found |= reading.found;
  if (!succeeded)
    error_locate(error, input.label);
  return succeeded;
}

static bool read_named(CaptureFiles *files, const char *path, Error *error) {
  InputList list = {0};
  bool found = false, succeeded = input_list_add(&list, path, error);
  vec_each (input, &list.inputs)
    succeeded = succeeded && read_captures(files, input, &found, error);
  input_list_free(&list);
  return succeeded && (found || fail(error,
                                     "%s holds no capture of a graph: nothing is launched between a "
                                     "StreamBeginCapture and a StreamEndCapture",
                                     path));
}

static const char *file_name(const Input *input) {
  const char *slash = strrchr(input->path, '/');
  return slash ? slash + 1 : input->path;
}

// A pipe has no size, and can be read only once.
static bool may_be_capture(const Input *input) {
  return input->is_capture || (input->size > 0 && contains_any(file_name(input), "capture"));
}

bool capture_files_read(CaptureFiles *files, const Strings *named, InputList *inputs, const TraceNeeds *needs,
                        unsigned threads, Error *error) {
  *files = (CaptureFiles){
      .inputs = inputs, .needs = *needs, .threads = threads, .lock = PTHREAD_MUTEX_INITIALIZER};
  vec_each (path, named)
    if (!read_named(files, *path, error))
      return false;
  bool has_others = false;
  vec_each (input, &inputs->inputs)
    has_others |= !may_be_capture(input);
  for (size_t i = 0; has_others && i < inputs->inputs.count;) {
    const Input *input = &inputs->inputs.items[i];
    bool is_capture = input->is_capture;
    if (may_be_capture(input) && !read_captures(files, input, &is_capture, error))
      return false;
    if (is_capture)
      input_list_remove(inputs, i);
    else
      i++;
  }
  files->is_settled = files->captures.graphs.count > 0;
  return true;
}

// The ranks and runs of one job differ only in the numbers in their names.
static bool are_named_alike(const char *a, const char *b) {
  for (;; a++, b++) {
    a += strspn(a, "0123456789");
    b += strspn(b, "0123456789");
    if (*a != *b || !*a)
      return *a == *b;
  }
}

const Captures *capture_files_for(CaptureFiles *files, const Input *input, const Trace *trace) {
  if (trace->device.count == 0 || !trace_has_name(trace, call_is_graph_launch) ||
      trace_has_name(trace, call_begins_capture))
    return NULL;
  pthread_mutex_lock(&files->lock);
  vec_each (other, &files->inputs->inputs) // a file's faults are told when it is read as a trace
    if (!files->is_settled && other->size > 0 && !are_named_alike(file_name(input), file_name(other)))
      read_captures(files, other, &(bool){false}, &(Error){0});
  files->is_settled = true;
  pthread_mutex_unlock(&files->lock);
  return &files->captures;
}

void capture_files_free(CaptureFiles *files) {
  captures_free(&files->captures);
}
