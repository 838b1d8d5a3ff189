#include "parsers/summary/log_lines.h"

#include "base/number.h"
#include "model/limits.h"

enum { READ_BYTES = 256 << 10 };

// Drops escape sequences and marks that editors add, and makes a no-break space a plain one.
static Slice plain_text(Slice line, Buffer *out) {
  out->count = 0;
  while (line.begin < line.end) {
    if (slice_starts_with(line, "\x1B[")) {
      for (line.begin += 2; line.begin < line.end && *line.begin++ < '@';)
        continue;
    } else if (slice_starts_with(line, BYTE_ORDER_MARK)) {
      line.begin += strlen(BYTE_ORDER_MARK);
    } else if (slice_starts_with(line, "\xC2\xA0")) {
      vec_push(out, ' ');
      line.begin += 2;
    } else {
      vec_push(out, *line.begin++);
    }
  }
  return buffer_slice(out);
}

static uint64_t count_newlines(const char *p, const char *end) {
  enum { STRIDE = 128 }; // a fixed count into one byte is what compilers vectorize
  uint64_t count = 0;
  for (; end - p >= STRIDE; p += STRIDE) {
    uint8_t in_stride = 0;
    for (int i = 0; i < STRIDE; i++)
      in_stride = (uint8_t)(in_stride + (p[i] == '\n'));
    count += in_stride;
  }
  for (; p < end; p++)
    count += *p == '\n';
  return count;
}

// A progress bar ends its lines with a carriage return alone.
static bool ends_line(char c) {
  return c == '\n' || c == '\r';
}

static const char *start_of_line(const char *limit, const char *p) {
  while (p > limit && !ends_line(p[-1]))
    p--;
  return p;
}

// The text is terminated, and may hold NULs. strstr is several times as fast as memmem.
static const char *find_landmark(const char *p, const char *end, const char *landmark) {
  for (; p < end; p += strlen(p) + 1) {
    const char *found = strstr(p, landmark);
    if (found)
      return found < end ? found : NULL;
  }
  return NULL;
}

static bool take_lines(LogReader *reader, Slice text, uint64_t *line_number, Error *error) {
  Buffer plain = {0};
  bool succeeded = true;
  for (const char *p = text.begin; p < text.end && succeeded;) {
    if (!reader->wants_every_line) {
      const char *found = find_landmark(p, text.end, reader->landmark),
                 *next = found ? start_of_line(p, found) : text.end;
      *line_number += count_newlines(p, next);
      p = next;
      if (!found)
        break;
    }
    const char *end = p;
    while (end < text.end && !ends_line(*end))
      end++;
    if (end > p)
      succeeded = reader->take_line(
          reader->context, (LogLine){plain_text((Slice){p, end}, &plain), *line_number, end == text.end},
          error);
    *line_number += end < text.end && *end == '\n';
    p = end + (end < text.end);
  }
  vec_free(&plain);
  return succeeded;
}

bool log_read_lines(LogReader *reader, Source *source, Error *error) {
  Buffer text = {0};
  uint64_t line_number = 1;
  bool succeeded = true;
  for (size_t length = READ_BYTES; length == READ_BYTES && succeeded;) {
    size_t kept = text.count;
    vec_reserve(&text, kept + READ_BYTES + 1);
    if (!(succeeded = source_read(source, text.items + kept, READ_BYTES, &length, error)))
      break;
    reader->bytes_read += length;
    text.count += length;
    Slice all = buffer_slice(&text);
    const char *rest = length < READ_BYTES ? all.end : start_of_line(all.begin + kept, all.end);
    if (rest == all.begin + kept && length == READ_BYTES) {
      succeeded = text.count <= LIMIT_LINE_BYTES || fail(error, "line %ju is longer than the limit of %d MiB",
                                                         (uintmax_t)line_number, LIMIT_LINE_BYTES / MIB);
      continue;
    }
    succeeded = take_lines(reader, (Slice){all.begin, rest}, &line_number, error);
    text.count = (size_t)(all.end - rest);
    memmove(text.items, rest, text.count);
  }
  vec_free(&text);
  return succeeded;
}

bool log_read_text(LogReader *reader, Slice text, Error *error) {
  Buffer terminated = {0};
  buffer_add_slice(&terminated, text);
  bool succeeded = take_lines(reader, buffer_slice(&terminated), &(uint64_t){1}, error);
  vec_free(&terminated);
  return succeeded;
}

static size_t run_length(const char *p, const char *end, bool (*belongs)(char)) {
  const char *q = p;
  while (q < end && belongs(*q))
    q++;
  return (size_t)(q - p);
}

static bool is_time_mark(char c) {
  return c == ':' || c == '.' || c == '-' || c == '/';
}

unsigned log_prefix_fit(const char *prefix, Slice line, size_t *length) {
  enum { RANK_WEIGHT = 1000 };
  const char *end = prefix + strlen(prefix),
             *q = line.begin + (*prefix ? run_length(line.begin, line.end, is_space) : 0);
  unsigned fit = 1;
  for (const char *p = prefix; p < end;) {
    if (q == line.end)
      return 0;
    if (is_digit(*p) && is_digit(*q)) {
      size_t ours = run_length(p, end, is_digit), theirs = run_length(q, line.end, is_digit);
      bool is_time = (p - prefix >= 2 && is_time_mark(p[-1]) && is_digit(p[-2])) ||
                     (is_time_mark(p[ours]) && is_digit(p[ours + 1]));
      fit += ours == theirs && memcmp(p, q, ours) == 0 ? (is_time ? 1 : RANK_WEIGHT) : 0;
      p += ours;
      q += theirs;
    } else if (is_space(*p) && is_space(*q)) {
      p += run_length(p, end, is_space);
      q += run_length(q, line.end, is_space);
    } else if (*p++ != *q++) {
      return 0;
    }
  }
  *length = (size_t)(q - line.begin);
  return fit + (*prefix != '\0');
}
