#include "bench/trace_folder.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

static int is_trace(const struct dirent *entry) {
  return ends_with(entry->d_name, ".pt.trace.json") || ends_with(entry->d_name, ".pt.trace.json.gz");
}

Pool traces_in(const char *folder) {
  Pool paths = {0};
  Buffer path = {0};
  struct dirent **entries = NULL;
  for (int i = 0, count = scandir(folder, &entries, is_trace, versionsort); i < count; i++) {
    pool_intern_text(&paths, buffer_set_path(&path, folder, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  vec_free(&path);
  return paths;
}

Strings traces_written_by(const Processes *processes, const Pool *all, const Pool *earlier) {
  char host[HOST_NAME_MAX + 1] = "host";
  gethostname(host, sizeof host - 1);
  Strings own = {0};
  Buffer prefix = {0};
  vec_each (process, processes) {
    prefix.count = 0;
    buffer_printf(&prefix, "/%s_%d.", host, *process);
    vec_each (path, &all->entries)
      if (starts_with(strrchr(path->bytes, '/'), buffer_text(&prefix)) &&
          pool_find(earlier, path->bytes, path->length) == NONE)
        vec_push(&own, path->bytes);
  }
  vec_free(&prefix);
  return own;
}
