#include "tests/replay/sketch.h"

#include "base/number.h"

static void add_event(Buffer *out, int rank, char *line) {
  static const char *const CATEGORIES[][2] = {
      {"step", "user_annotation"},  {"note", "user_annotation"}, {"op", "cpu_op"},
      {"frame", "python_function"}, {"worker", "cpu_op"},        {"call", "cuda_runtime"},
      {"kernel", "kernel"},         {"copy", "gpu_memcpy"}};
  const char *category = NULL;
  for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
    category = starts_with(line, CATEGORIES[i][0]) ? CATEGORIES[i][1] : category;
  cr_assert(category, "%s", line);
  char *rest = line + strcspn(line, ": ");
  long correlation = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0,
       stream = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
  double start = strtod(rest, &rest), duration = strtod(rest, &rest);
  buffer_printf(
      out,
      ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s%s\",\"pid\":%d,\"tid\":%ld,\"ts\":%.3f,\"dur\":%.3f,"
      "\"args\":{\"correlation\":%ld,\"stream\":%ld,\"bytes\":1000000000}}",
      category, starts_with(line, "step") ? "ProfilerStep#" : "", rest + 1, stream ? 0 : 101 + rank,
      stream                        ? stream
      : starts_with(line, "worker") ? 2
                                    : 1,
      1000 + start, duration, correlation, stream);
}

void write_sketch(const char *file, int rank, const char *lines, const char *more) {
  Buffer out = {0};
  buffer_add(&out, "{");
  if (rank >= 0)
    buffer_printf(&out, "\"distributedInfo\":{\"rank\":%d},", rank);
  buffer_add(&out, "\"traceEvents\":[{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":0,\"args\":{}}");
  char *copy = keep(text_copy(lines)), *state = NULL;
  for (char *line = strtok_r(copy, "\n", &state); line; line = strtok_r(NULL, "\n", &state))
    add_event(&out, rank, line);
  buffer_printf(&out, "%s]}", more ? more : "");
  write_file(file, buffer_text(&out));
  vec_free(&out);
}

int64_t step_after(const char *arguments) {
  Grid grid = grid_of(OUTPUT("tracecsv whatif %s", arguments));
  cr_assert_eq(grid.rows, 1);
  return grid_figure(&grid, 0, "after_us");
}
