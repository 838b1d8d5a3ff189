#include "pipeline/overwrite.h"

#include "parsers/trace_files.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_existing_file(const char *path, struct stat *status) {
  return path && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

bool check_not_output(const char *path, const Request *request, Error *error) {
  struct stat target, source;
  bool is_same = is_existing_file(request->output_path, &target) &&
                 (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(path, &source)) == 0 &&
                 source.st_dev == target.st_dev && source.st_ino == target.st_ino;
  return !is_same || fail(error, "%s is also an input, and would be lost; choose another name for the output",
                          request->output_path);
}

// What tracecsv wrote itself, such as a trace that it cut, says so at its start.
static bool is_our_own(Source *source) {
  enum { FIRST_LINES = 512 };
  Slice head = source_head(source);
  head.end = head.begin + min_size(slice_length(head), FIRST_LINES);
  return slice_find(head, "\"tracecsv");
}

// A log may hold a table that tracecsv printed, so it is spared only if it looks like one of the inputs.
static bool is_log_among_logs(Source *source, const InputFormat *format, const Request *request) {
  const char *extension = strrchr(request->output_path, '.');
  if (format->type != INPUT_TEXT || request->form == FORM_PRINTED_TABLE || !extension ||
      request->inputs.count == 0 || !ends_with(request->inputs.items[0], extension))
    return false;
  RawTables raw_tables = {0};
  bool has_tables = format->reader->read_raw_tables(source, &raw_tables, &(Error){0});
  raw_tables_free(&raw_tables);
  return has_tables;
}

static bool holds_profile(const char *path, Source *source, const Request *request) {
  InputFormat format;
  FileVerdict verdict = judge_file(path, source, &format, &(Error){0});
  if (verdict == FILE_IS_ARCHIVE)
    return judge_archive(path, source) != FILE_IS_NO_TRACE;
  if (verdict == FILE_IS_TRACE)
    return format.reader->read_trace && !is_our_own(source);
  return format.reader && is_log_among_logs(source, &format, request);
}

bool check_output_is_no_profile(const Request *request, Error *error) {
  const char *path = request->output_path;
  if (!is_existing_file(path, &(struct stat){0}))
    return true;
  Source source;
  bool is_profile = source_open(&source, path, NULL, error) && holds_profile(path, &source, request);
  source_close(&source);
  return !is_profile ||
         fail(error,
              "%s holds a profile, which would be lost; give -o another name, or remove the file first",
              path);
}
