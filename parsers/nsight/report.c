#include "parsers/nsight/report.h"

#include "base/scratch.h"
#include "parsers/nsight/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define ADVICE "nsys export --type sqlite FILE, and read the .sqlite file that it writes"

// A private folder, and the files in it.
typedef struct {
  Buffer folder, report, database, log;
} Scratch;

bool nsight_report_recognizes(Slice head) {
  return slice_starts_with(head, "NVIDIA Tegra Profiler Report");
}

// nsys needs a path with the right ending, and the report may have come from a pipe or an archive.
static bool copy_report(Source *source, const char *path, Error *error) {
  int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (copy < 0)
    return fail(error, "cannot make the temporary file %s: %s", path, strerror(errno));
  bool is_copied = source_copy_to(source, copy, &(uint64_t){0}, error);
  close(copy);
  return is_copied;
}

static bool fail_with_log(const char *path, Error *error) {
  char text[512] = "";
  FILE *log = fopen(path, "re");
  size_t length = log ? fread(text, 1, sizeof text, log) : 0;
  if (log)
    fclose(log);
  Slice said = slice_trim((Slice){text, text + length});
  return fail(error, "nsys could not export this report (%.*s); with the nsys that recorded it, run " ADVICE,
              (int)slice_length(said), said.begin);
}

static bool run_nsys(const Scratch *scratch, Error *error) {
  char *arguments[] = {"nsys",
                       "export",
                       "--type=sqlite",
                       "--quiet=true",
                       "--output",
                       scratch->database.items,
                       scratch->report.items,
                       NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch->log.items, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child;
  int status = 0, failure = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (failure == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  enum { NOT_FOUND = 127 }; // how glibc before 2.24 tells
  failure = WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND ? ENOENT : failure;
  if (failure != 0)
    return fail(error, "this is an Nsight Systems report, and nsys %s; run " ADVICE,
                failure == ENOENT ? "is not on the PATH" : "cannot be started");
  return (status == 0 && access(scratch->database.items, R_OK) == 0) ||
         fail_with_log(scratch->log.items, error);
}

static bool open_export(Source *source, Scratch *scratch, Source *exported, Error *error) {
  buffer_set_path(&scratch->folder, scratch_root(), "tracecsv-XXXXXX");
  const char *folder = mkdtemp(scratch->folder.items);
  if (!folder)
    return fail(error, "cannot make the temporary folder %s: %s", scratch->folder.items, strerror(errno));
  const char *paths[] = {folder, buffer_set_path(&scratch->report, folder, "report.nsys-rep"),
                         buffer_set_path(&scratch->database, folder, "report.sqlite"),
                         buffer_set_path(&scratch->log, folder, "log")};
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    scratch_watch(paths[i]);
  bool is_open = copy_report(source, scratch->report.items, error) && run_nsys(scratch, error) &&
                 source_open(exported, scratch->database.items, NULL, error);
  scratch_remove_folder(folder);
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    scratch_forget(paths[i]);
  return is_open;
}

bool nsight_report_read(Source *source, TraceBuilder *builder, Error *error) {
  Scratch scratch = {0};
  Source exported = {0};
  bool succeeded = open_export(source, &scratch, &exported, error) && nsight_read(&exported, builder, error);
  source_close(&exported);
  vec_free(&scratch.folder);
  vec_free(&scratch.report);
  vec_free(&scratch.database);
  vec_free(&scratch.log);
  return succeeded;
}
