#include "bench/summary.h"

#include "cli/messages.h"
#include "cli/run.h"

#include <dirent.h>
#include <stdio.h>

static int is_trace(const struct dirent *entry) {
  return entry->d_name[0] != '.' && strstr(entry->d_name, ".pt.trace.json");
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

static bool run_tracecsv(const char *const *words, const Strings *traces, Error *error) {
  Strings arguments = {0};
  for (; *words; words++)
    vec_push(&arguments, *words);
  vec_each (trace, traces)
    vec_push(&arguments, *trace);
  Options options;
  bool succeeded = options_parse(&options, (int)arguments.count, (char **)arguments.items, error) &&
                   run_command(&options, error) != EXIT_ERROR;
  options_free(&options);
  vec_free(&arguments);
  return succeeded;
}

bool summarize_new_traces(const char *folder, const Pool *earlier, bool quiet, Error *error) {
  Pool all = traces_in(folder);
  Strings fresh = {0};
  vec_each (path, &all.entries)
    if (pool_find(earlier, path->bytes, path->length) == NONE)
      vec_push(&fresh, path->bytes);
  Buffer csv = {0};
  buffer_set_path(&csv, folder, "timings.csv");
  fflush(stdout);
  bool succeeded =
      (fresh.count > 0 || fail(error, "%s: the run's traces are gone", folder)) &&
      run_tracecsv((const char *[]){"tracecsv", "-q", "-o", buffer_text(&csv), "--", NULL}, &fresh, error);
  if (succeeded && !quiet) {
    succeeded = run_tracecsv(
        (const char *[]){"tracecsv", "-q", "--format=table", "--sort=wall_us", "--top=10",
                         "--columns=name,kind,calls,wall_us,self_cpu_us,cpu_total_us,device_total_us", "--",
                         NULL},
        &fresh, error);
    printf("wrote %zu trace%s and %s\n", fresh.count, plural(fresh.count), csv.items);
    if (pool_count(earlier) > 0)
      say("note", "the folder holds traces of earlier runs too, which tracecsv would add to these");
  }
  vec_free(&csv);
  vec_free(&fresh);
  pool_free(&all);
  return succeeded;
}
