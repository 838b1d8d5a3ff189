#include "bench/trace_folder.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

static int is_trace(const struct dirent *entry) {
  return ends_with(entry->d_name, ".pt.trace.json") || ends_with(entry->d_name, ".pt.trace.json.gz");
}

static void add_traces(Pool *paths, const char *folder) {
  Buffer path = {0};
  struct dirent **entries = NULL;
  for (int i = 0, count = scandir(folder, &entries, is_trace, versionsort); i < count; i++) {
    pool_intern_text(paths, buffer_set_path(&path, folder, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  vec_free(&path);
}

Pool traces_in(const char *folder) {
  Pool paths = {0};
  Buffer captures = {0};
  add_traces(&paths, folder);
  add_traces(&paths, buffer_set_path(&captures, folder, CAPTURES_FOLDER));
  vec_free(&captures);
  return paths;
}

// The profiler names a trace HOST_PID.TIMESTAMP.pt.trace.json.
static bool is_written_by(const char *path, const Processes *processes) {
  char host[HOST_NAME_MAX + 1] = "host";
  gethostname(host, sizeof host - 1);
  const char *name = strrchr(path, '/') + 1;
  if (!starts_with(name, host) || name[strlen(host)] != '_')
    return false;
  long writer = strtol(name + strlen(host) + 1, NULL, 10);
  vec_each (process, processes)
    if (*process == writer)
      return true;
  return false;
}

RunTraces run_traces_find(const char *folder, const Processes *processes, const Pool *earlier) {
  RunTraces traces = {.paths = traces_in(folder)};
  Buffer captures = {0};
  buffer_set_path(&captures, folder, CAPTURES_FOLDER "/");
  vec_each (path, &traces.paths.entries) {
    if (!is_written_by(path->bytes, processes) || pool_find(earlier, path->bytes, path->length) != NONE)
      traces.has_neighbours = true;
    else if (starts_with(path->bytes, buffer_text(&captures)))
      vec_push(&traces.captures, path->bytes);
    else
      vec_push(&traces.steps, path->bytes);
  }
  vec_free(&captures);
  return traces;
}

void run_traces_free(RunTraces *traces) {
  vec_free(&traces->steps);
  vec_free(&traces->captures);
  pool_free(&traces->paths);
}
