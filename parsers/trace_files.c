#include "parsers/trace_files.h"

#include "model/limits.h"
#include "parsers/chrome/json_cursor.h"
#include "parsers/chrome/reader.h"
#include "parsers/input/archive.h"
#include "parsers/profile_files.h"

const Reader ARCHIVE_READER = {.name = "archive", .type = INPUT_TRACE};

static bool name_ends_with_any(const char *path, const char *endings) {
  Slice name = path_without_compression(path);
  char ending[32];
  for (Slice rest = slice_of(endings), piece; slice_split(&rest, '|', &piece);) {
    *(char *)mempcpy(ending, piece.begin, slice_length(piece)) = '\0';
    if (slice_ends_with(name, ending))
      return true;
  }
  return false;
}

bool is_surely_trace_name(const char *path) {
  return name_ends_with_any(path, ".pt.trace.json");
}

bool is_archive_name(const char *path) {
  return name_ends_with_any(path, ".tar|.tgz|.tzst|.txz|.zip");
}

// What a file is if it cannot be read.
static FileVerdict verdict_by_name(const char *path) {
  const char *slash = strrchr(path, '/');
  if (name_ends_with_any(path, ".pftrace|.perfetto-trace|.xplane.pb|.nsys-rep|_trace.csv"))
    return FILE_IS_BROKEN_TRACE;
  if (!name_ends_with_any(path, ".json"))
    return name_ends_with_any(path, ".sqlite|_results.db") || is_archive_name(path) ? FILE_IS_BROKEN
                                                                                    : FILE_IS_NO_TRACE;
  return !ends_with(path, ".json") || contains_any(slash ? slash : path, "trace|prof|timeline|rank|worker")
             ? FILE_IS_BROKEN_TRACE
             : FILE_IS_BROKEN;
}

bool detect_input(Source *source, InputFormat *format, Error *error) {
  enum { FIRST_RECORD = 512 };
  Slice head;
  *format = (InputFormat){0};
  if (!source_peek(source, FIRST_RECORD, &head, error))
    return false;
  if (slice_starts_with(head, "version https://git-lfs."))
    return fail(error, "this is only a Git LFS pointer; fetch the file itself with git lfs pull");
  if (!is_tar(head) && !is_zip(head))
    return detect_format(source, format, error);
  *format = (InputFormat){.reader = &ARCHIVE_READER, .type = ARCHIVE_READER.type};
  return true;
}

static bool has_events(Slice json) {
  return slice_find(json, "\"traceEvents\"") || (slice_starts_with(json, "[") && slice_find(json, "\"ph\"") &&
                                                 (slice_find(json, "\"ts\"") || slice_find(json, "\"pid\"")));
}

// Other JSON has "schemaVersion" or "ph" too, such as a container's manifest or a tokenizer's vocabulary.
static FileVerdict judge_json(const char *path, Source *source, const Reader *reader, Error *error) {
  Slice head = source_head(source);
  if (!has_events(slice_visible(head)) && !source_peek(source, MIB, &head, error))
    return verdict_by_name(path);
  Slice json = slice_visible(head);
  if (has_events(json))
    return FILE_IS_TRACE;
  bool goes_on = slice_length(head) >= MIB;
  if (!goes_on && json_skip_value(&(JsonCursor){json.begin, json.end, false}) == SCAN_OK)
    return FILE_IS_NO_TRACE;
  if (!reader->is_guess && slice_find(json, "\"deviceProperties\""))
    return FILE_IS_TRACE;
  error_set(error, "this JSON is cut short or damaged before any event");
  return goes_on ? FILE_IS_NO_TRACE : verdict_by_name(path);
}

FileVerdict judge_file(const char *path, Source *source, InputFormat *format, Error *error) {
  *format = (InputFormat){0};
  if (!source || !detect_input(source, format, error))
    return format->is_other_json && !is_surely_trace_name(path) ? FILE_IS_NO_TRACE : verdict_by_name(path);
  const Reader *reader = format->reader;
  if (reader == &ARCHIVE_READER)
    return FILE_IS_ARCHIVE;
  if (is_surely_trace_name(path) && reader->read_trace)
    return FILE_IS_TRACE;
  if (reader->read_trace == chrome_read)
    return judge_json(path, source, reader, error);
  if (!reader->is_guess)
    return reader->holds_only_memory ? FILE_IS_SNAPSHOT : FILE_IS_TRACE;
  bool is_json_lines = slice_starts_with(slice_visible(source_head(source)), "{");
  error_set(error, "this is named as a trace, but holds other %s", reader->read_trace ? "data" : "text");
  return is_surely_trace_name(path) || (name_ends_with_any(path, ".json") && !is_json_lines)
             ? verdict_by_name(path)
             : FILE_IS_NO_TRACE;
}

FileVerdict judge_archive(const char *path, Source *source) {
  enum { MOST_FILES = 256, MOST_BYTES = 64 * MIB };
  Archive *archive = archive_open(source);
  Error ignored;
  FileVerdict verdict = FILE_IS_NO_TRACE;
  bool is_whole = false;
  for (size_t files = 0; files < MOST_FILES && verdict != FILE_IS_TRACE; files++) {
    const char *member;
    ArchiveStep step = archive_next(archive, &member, &ignored);
    is_whole = step == ARCHIVE_AT_END;
    if (step != ARCHIVE_AT_FILE)
      break;
    Source file;
    InputFormat format;
    verdict =
        judge_file(member, archive_open_file(archive, &file, &ignored) ? &file : NULL, &format, &ignored);
    if (verdict == FILE_IS_ARCHIVE)
      verdict = judge_archive(member, &file) == FILE_IS_TRACE ? FILE_IS_TRACE : verdict;
    source_close(&file);
    if (!source->is_seekable && archive_bytes_passed(archive) > MOST_BYTES)
      break;
  }
  archive_close(archive);
  return verdict == FILE_IS_TRACE             ? verdict
         : !is_whole && is_archive_name(path) ? FILE_IS_ARCHIVE
                                              : FILE_IS_NO_TRACE;
}
