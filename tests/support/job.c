#include "tests/support/job.h"

static Buffer text;
static int events, correlation, ops, current_device;

void begin_trace(const char *metadata) {
  events = ops = current_device = 0;
  buffer_printf(&text, "{%s\"traceEvents\": [\n", metadata);
}

void begin_rank(int rank, int world_size) {
  begin_trace(text_of("\"distributedInfo\": {\"rank\": %d, \"world_size\": %d},", rank, world_size));
}

void end_trace(const char *file) {
  buffer_add(&text, "]}\n");
  write_file(file, buffer_text(&text));
  vec_free(&text);
  text = (Buffer){0};
}

void add_span(const char *category, const char *name, int thread, double start, double duration,
              const char *args) {
  buffer_printf(
      &text,
      "%s{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, "
      "\"dur\": %.3f, \"args\": {%s}}\n",
      events++ ? "," : "", category, name, strcmp(category, "kernel") == 0 ? current_device : 100, thread,
      start, duration, args);
}

void add_kernel(const char *name, double launch, int stream, double start, double duration,
                const char *args) {
  const char *id = text_of("\"correlation\": %d", ++correlation);
  add_span("cuda_runtime", "cudaLaunchKernel", 1, launch, 1, id);
  add_span("kernel", name, stream, start, duration, text_of("%s%s%s", id, *args ? ", " : "", args));
}

void add_op(const char *op, const char *op_args, const char *kernel, double duration) {
  double start = 10000.0 * ops++;
  add_span("cpu_op", op, 1, start, 10, op_args);
  add_kernel(kernel, start + 2, 7, start + 20, duration, "");
}

void use_device(int device) {
  current_device = device;
}
