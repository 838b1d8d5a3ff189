#include "parsers/stored/reader.h"

#include "model/limits.h"
#include "parsers/stored/stored_trace.h"

#define FIRST_WORDS "\"tracecsv summary\" "
#define TRACE_WORD "trace "
#define LAST_LINE "end"

enum { VERSION = 1, LONGEST_LINE = 64 };

void summary_file_begin(Buffer *out) {
  buffer_printf(out, FIRST_WORDS "%d\n", VERSION);
}

void summary_file_add(Buffer *out, Slice bytes) {
  buffer_printf(out, TRACE_WORD "%zu\n", slice_length(bytes));
  buffer_add_slice(out, bytes);
}

void summary_file_end(Buffer *out) {
  buffer_add(out, LAST_LINE "\n");
}

bool summary_file_recognizes(Slice head) {
  return slice_starts_with(head, FIRST_WORDS);
}

// At the end of the input the line is empty.
static bool read_line(Source *source, Buffer *line, Error *error) {
  line->count = 0;
  for (char c = '\0'; line->count < LONGEST_LINE; vec_push(line, c)) {
    size_t length;
    if (!source_read(source, &c, 1, &length, error))
      return false;
    if (length == 0 || c == '\n')
      break;
  }
  return true;
}

static bool has_number_after(Slice line, const char *words, int64_t *number) {
  return slice_starts_with(line, words) && decimal_parse(line.begin + strlen(words), line.end, 0, number) &&
         *number > 0;
}

// In pieces, so that a wrong size takes no more memory than the input has bytes.
static bool read_bytes(Source *source, size_t size, Buffer *bytes, Error *error) {
  for (size_t length; bytes->count < size; bytes->count += length) {
    size_t wanted = min_size(size - bytes->count, MIB);
    vec_reserve(bytes, bytes->count + wanted + 1);
    if (!source_read(source, bytes->items + bytes->count, wanted, &length, error))
      return false;
    if (length < wanted)
      return fail_as_damaged_summary(error);
  }
  return true;
}

static bool read_trace(Source *source, size_t size, const Recipient *recipient, Error *error) {
  Buffer bytes = {0};
  StoredTrace stored = {0};
  bool succeeded = read_bytes(source, size, &bytes, error) &&
                   stored_trace_open(&stored, buffer_slice(&bytes), error) &&
                   recipient->take_stored(recipient->context, &stored, error);
  stored_trace_free(&stored);
  vec_free(&bytes);
  return succeeded;
}

bool summary_file_read(Source *source, TraceBuilder *builder, Error *error) {
  if (!builder->recipient->take_stored)
    return fail(error, "this is a summary, and a trace is needed");
  builder->has_no_trace = true;
  Buffer line = {0};
  bool succeeded = true, is_open = false;
  while (succeeded && (succeeded = read_line(source, &line, error)) && (is_open || line.count > 0)) {
    int64_t number;
    if (!is_open && has_number_after(buffer_slice(&line), FIRST_WORDS, &number))
      is_open = succeeded =
          number <= VERSION ||
          fail(error, "this summary has version %jd, so it needs a newer tracecsv", (intmax_t)number);
    else if (is_open && has_number_after(buffer_slice(&line), TRACE_WORD, &number))
      succeeded = read_trace(source, (size_t)number, builder->recipient, error);
    else if (is_open && slice_equals(buffer_slice(&line), LAST_LINE))
      is_open = false;
    else
      succeeded = fail_as_damaged_summary(error);
  }
  vec_free(&line);
  return succeeded && (!source->was_cut || fail_as_damaged_summary(error));
}
