// Starting, stepping and stopping: which steps are recorded, and when a trace is written.
#include "workloads/engine/profiler/records.h"
#include "workloads/engine/profiler/trace_writer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { IDLE, WARMING_UP, RECORDING } Phase;

static struct {
  TraceprofOptions options;
  bool is_started, has_recorded_step;
  Phase phase;
  uint64_t step;
  Moment cycle_start;
  TraceprofSpan step_span;
  char step_name[48];
  Error error;
} profiler;

const char *traceprof_error(void) {
  return profiler.error.message;
}

static const char *folder_name(void) {
  return profiler.options.folder ? profiler.options.folder : ".";
}

static bool make_folder(void) {
  char *path = text_copy(folder_name());
  for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  free(path);
  struct stat status;
  bool exists = (mkdir(folder_name(), 0777) == 0 || errno == EEXIST) && stat(folder_name(), &status) == 0;
  int code = !exists ? errno : !S_ISDIR(status.st_mode) ? ENOTDIR : access(folder_name(), W_OK) ? errno : 0;
  return code == 0 ||
         fail(&profiler.error, "%s: cannot write traces there: %s", folder_name(), strerror(code));
}

static void discard(void *context, int64_t thread, const Record *record) {
  (void)context, (void)thread, (void)record;
}

static bool save_cycle(void) {
  const TraceprofOptions *options = &profiler.options;
  Moment end = moment_now();
  size_t dropped = records_take_dropped();
  if (dropped > 0)
    return fail(&profiler.error,
                "%zu records were dropped for want of memory, so no trace is written; record fewer steps",
                dropped);
  char host[256] = "host";
  gethostname(host, sizeof host - 1);
  Buffer path = {0};
  buffer_printf(&path, "%s%s%s_%d.%jd.pt.trace.json%s", folder_name(),
                ends_with(folder_name(), "/") ? "" : "/", host, getpid(), (intmax_t)end.epoch_ns,
                options->gzip ? ".gz" : "");
  bool is_written = write_trace(buffer_text(&path), options, profiler.cycle_start, end, &profiler.error);
  if (is_written && options->on_trace_ready)
    options->on_trace_ready(path.items, options->context);
  vec_free(&path);
  return is_written;
}

static bool end_cycle(bool is_wanted) {
  const TraceprofDevice *device = &profiler.options.device;
  __atomic_store_n(&traceprof_recording, 0, __ATOMIC_RELEASE);
  if (profiler.phase != IDLE && device->stop)
    device->stop(device->context);
  bool succeeded = !is_wanted || save_cycle();
  records_drain(discard, NULL);
  records_take_dropped();
  profiler.phase = IDLE;
  profiler.has_recorded_step = false;
  return succeeded;
}

static uint64_t cycle_length(void) {
  return (uint64_t)profiler.options.wait + profiler.options.warmup + profiler.options.active;
}

static Phase phase_of_step(void) {
  const TraceprofOptions *options = &profiler.options;
  if (options->active == 0)
    return RECORDING;
  uint64_t place = profiler.step % cycle_length();
  bool is_over = options->repeat > 0 && profiler.step / cycle_length() >= options->repeat;
  return is_over || place < options->wait                    ? IDLE
         : place < (uint64_t)options->wait + options->warmup ? WARMING_UP
                                                             : RECORDING;
}

static void begin_step(void) {
  const TraceprofOptions *options = &profiler.options;
  Phase phase = phase_of_step();
  if (profiler.phase == IDLE && phase != IDLE && options->device.start)
    options->device.start(options->device.context);
  if (profiler.phase != RECORDING && phase == RECORDING) {
    records_make_room();
    profiler.cycle_start = moment_now();
    unsigned what = TRACEPROF_SPANS | (options->shapes ? TRACEPROF_SHAPES : 0) |
                    (options->memory ? TRACEPROF_MEMORY : 0) | (options->stacks ? TRACEPROF_STACKS : 0);
    __atomic_store_n(&traceprof_recording, what, __ATOMIC_RELEASE);
  }
  profiler.phase = phase;
  snprintf(profiler.step_name, sizeof profiler.step_name, "ProfilerStep#%ju", (uintmax_t)profiler.step);
  profiler.step_span = options->active > 0 ? traceprof_begin(profiler.step_name) : (TraceprofSpan){0};
}

bool traceprof_start(const TraceprofOptions *options) {
  if (profiler.is_started)
    return fail(&profiler.error, "the profiler is running already");
  profiler.options = *options;
  if (!make_folder())
    return false;
  profiler.is_started = true;
  profiler.step = 0;
  records_set_device(options->device);
  begin_step();
  return true;
}

bool traceprof_step(void) {
  if (!profiler.is_started || profiler.options.active == 0)
    return true;
  traceprof_end(&profiler.step_span);
  profiler.has_recorded_step |= profiler.phase == RECORDING;
  bool succeeded = ++profiler.step % cycle_length() != 0 || end_cycle(profiler.phase == RECORDING);
  begin_step();
  return succeeded;
}

// The step that the last traceprof_step began has no span: it would pass for a very fast one. But a program
// that never took a step gets what it recorded.
bool traceprof_stop(void) {
  bool was_started = profiler.is_started;
  profiler.is_started = false;
  return !was_started ||
         end_cycle(profiler.has_recorded_step || (profiler.step == 0 && profiler.phase == RECORDING));
}
