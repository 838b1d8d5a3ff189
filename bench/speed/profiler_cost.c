// What the profiler costs: a scope while it is off, an op with all options on, and writing the trace.
#include <traceprof.h>

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SCOPES = 200000000, OPS = 200000, CYCLES = 5 };

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// As the engine records one: a line of source, the op with three tensors, an allocation and a free.
static void record_op(void) {
  static const int64_t SIZES[] = {64, 400};
  static const TraceprofInput MATRIX = {"float", TRACEPROF_TENSOR, 2, SIZES, 0};
  TRACEPROF_FRAME();
  TraceprofSpan span = traceprof_begin_op("aten::addmm");
  traceprof_allocation((TraceprofAllocation){SIZES, 4096, 4096, 4096, -1});
  traceprof_end_op(&span,
                   &(TraceprofOp){.inputs = (TraceprofInput[]){MATRIX, MATRIX, MATRIX}, .input_count = 3});
  traceprof_allocation((TraceprofAllocation){SIZES, -4096, 0, 4096, -1});
}

static void measure_and_remove(const char *path, void *bytes) {
  struct stat status;
  *(double *)bytes = stat(path, &status) == 0 ? (double)status.st_size : 0;
  unlink(path);
}

int main(void) {
  double start = seconds(), bytes = 0, best_op = 1, best_rate = 0;
  for (int i = 0; i < SCOPES; i++) {
    TRACEPROF_SCOPE("off");
  }
  printf("| a scope, with the profiler off | %.2f ns |\n", (seconds() - start) / SCOPES * 1e9);

  TraceprofOptions options = {.active = 1,
                              .shapes = true,
                              .memory = true,
                              .stacks = true,
                              .on_trace_ready = measure_and_remove,
                              .context = &bytes};
  bool is_working = traceprof_start(&options);
  for (int cycle = 0; cycle < CYCLES && is_working; cycle++) {
    start = seconds();
    for (int i = 0; i < OPS; i++)
      record_op();
    double recorded = seconds();
    is_working = traceprof_step();
    double op = (recorded - start) / OPS, rate = bytes / (seconds() - recorded);
    best_op = op < best_op ? op : best_op;
    best_rate = rate > best_rate ? rate : best_rate;
  }
  if (!traceprof_stop() || !is_working)
    return fprintf(stderr, "%s\n", traceprof_error()), 1;
  printf("| an op with shapes, its stack frame, an allocation and a free | %.0f ns |\n", best_op * 1e9);
  printf("| writing the trace | %.0f MB/s |\n", best_rate / 1e6);
  return 0;
}
