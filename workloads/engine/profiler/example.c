// Profiles a small C program:
//   cc example.c $(pkg-config --cflags --libs traceprof) && ./a.out && tracecsv log
#include <traceprof.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, STEPS = 6 };

static void load(int *values) {
  TRACEPROF_FRAME();
  TRACEPROF_SCOPE("load");
  for (unsigned i = 0; i < COUNT; i++)
    values[i] = (int)(i * 2654435761U >> 8);
}

static int compare(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

static void sort(int *values) {
  TRACEPROF_FRAME();
  TraceprofSpan span = traceprof_begin_op("example::sort");
  qsort(values, COUNT, sizeof *values, compare);
  TraceprofInput input = {.type = "int", .form = TRACEPROF_TENSOR, .count = 1, .values = (int64_t[]){COUNT}};
  traceprof_end_op(&span, &(TraceprofOp){.inputs = &input, .input_count = 1});
}

static void announce(const char *path, void *context) {
  fprintf(context, "wrote %s\n", path);
}

int main(void) {
  static int values[COUNT];
  TraceprofOptions options = {.wait = 1,
                              .warmup = 1,
                              .active = 4,
                              .shapes = true,
                              .stacks = true,
                              .folder = "log",
                              .on_trace_ready = announce,
                              .context = stdout};
  bool is_working = traceprof_start(&options);
  for (int step = 0; step < STEPS && is_working; step++) {
    load(values);
    sort(values);
    is_working = traceprof_step();
  }
  if (traceprof_stop() && is_working)
    return 0;
  fprintf(stderr, "%s\n", traceprof_error());
  return 1;
}
