#include "parsers/summary/csv_tables.h"

#include "model/limits.h"
#include "parsers/csv_parser.h"
#include "parsers/summary/fields.h"
#include "parsers/summary/quantity.h"

enum { TITLE_LINES = 100, MOST_COLUMNS = 1000, READ_BYTES = 64 << 10 };

typedef struct {
  RawTables *raw_tables; // NULL while only looking for a header
  Error *error;
  uint64_t line;
  Buffer text;        // the cells of the row in hand, each terminated
  Vec(size_t) starts; // where they are in `text`
  bool found_header, is_last_row, failed;
} Reader;

static void take_cell(void *bytes, size_t length, void *context) {
  Reader *reader = context;
  Slice cell = length ? (Slice){bytes, (const char *)bytes + length} : slice_of("");
  if (slice_starts_with(cell, BYTE_ORDER_MARK))
    cell.begin += strlen(BYTE_ORDER_MARK);
  if (reader->starts.count > MOST_COLUMNS)
    return;
  vec_push(&reader->starts, reader->text.count);
  if (!buffer_add_utf8(&reader->text, cell) && reader->found_header && reader->raw_tables && !reader->failed)
    reader->failed = !fail(reader->error, "line %ju is not UTF-8; save the file as \"CSV UTF-8\"",
                           (uintmax_t)reader->line);
  vec_push(&reader->text, '\0');
}

static const char *cell_at(const Reader *reader, size_t column) {
  const char *cell = reader->text.items + reader->starts.items[column];
  return cell + (*cell == '\'' && looks_like_formula(cell));
}

static bool is_header(const Reader *reader) {
  bool has_name = false, has_figure = false;
  for (size_t i = 0; i < reader->starts.count; i++) {
    Slice cell = slice_trim(slice_of(cell_at(reader, i)));
    has_name |= slice_equals_ignoring_case(cell, "name") || slice_equals_ignoring_case(cell, "key");
  }
  for (size_t i = 0; i < reader->starts.count && has_name; i++)
    has_figure |= field_of(slice_of(cell_at(reader, i))).role == FIELD_FIGURE;
  return has_figure;
}

// Rulers, footers and Markdown fences get copied along with the rows.
static bool is_decoration(const Reader *reader, size_t filled) {
  const char *first = cell_at(reader, 0);
  bool is_ruler = true;
  for (size_t i = 0; i < filled; i++)
    is_ruler &= cell_at(reader, i)[strspn(cell_at(reader, i), "- ")] == '\0';
  return is_ruler || (filled == 1 && (strstr(first, " time total:") || starts_with(first, "sep=") ||
                                      starts_with(first, "```")));
}

static bool add_row(Reader *reader) {
  RawTables *raw_tables = reader->raw_tables;
  size_t filled = reader->starts.count;
  while (filled > 0 && *cell_at(reader, filled - 1) == '\0')
    filled--;
  if (is_header(reader)) {
    RawTable *raw_table = raw_tables ? raw_tables_add(raw_tables) : NULL;
    for (size_t i = 0; i < filled && raw_table; i++)
      vec_push(&raw_table->headers, arena_copy(&raw_tables->texts, slice_trim(slice_of(cell_at(reader, i)))));
    return reader->found_header = true;
  }
  if (!raw_tables || !reader->found_header || filled == 0 || is_decoration(reader, filled))
    return true;
  RawTable *raw_table = &vec_last(&raw_tables->list);
  if (filled > raw_table->headers.count)
    return fail(reader->error,
                "line %ju has %zu cells, but the header has %zu; a cell that holds '%c' needs quotes",
                (uintmax_t)reader->line, filled, raw_table->headers.count, raw_tables->delimiter);
  if (reader->is_last_row && reader->starts.count < raw_table->headers.count) {
    defects_note(&raw_tables->defects, DEFECT_LOST_ROW, reader->line);
    return raw_table->lacks_rows = true;
  }
  const char **cells = raw_tables_add_row(raw_tables, raw_table, reader->line, reader->error);
  for (size_t i = 0; i < filled && cells; i++)
    cells[i] = *cell_at(reader, i) ? arena_text(&raw_tables->texts, cell_at(reader, i)) : "";
  return cells != NULL;
}

static void take_row(int terminator, void *context) {
  Reader *reader = context;
  reader->is_last_row = terminator == -1;
  reader->failed = reader->failed || !add_row(reader);
  reader->text.count = reader->starts.count = 0;
}

// Line by line, so that each row knows its line.
static void parse(struct csv_parser *parser, Reader *reader, Slice text, uint64_t last_line) {
  while (text.begin < text.end && !reader->failed && reader->line <= last_line) {
    const char *newline = memchr(text.begin, '\n', slice_length(text)),
               *end = newline ? newline + 1 : text.end;
    if (slice_starts_with(text, BYTE_ORDER_MARK "\""))
      text.begin += strlen(BYTE_ORDER_MARK);
    csv_parse(parser, text.begin, (size_t)(end - text.begin), take_cell, take_row, reader);
    reader->line += newline != NULL;
    text.begin = end;
  }
}

static void finish(struct csv_parser *parser, Reader *reader) {
  csv_fini(parser, take_cell, take_row, reader);
  csv_free(parser);
  vec_free(&reader->text);
  vec_free(&reader->starts);
}

char csv_find_delimiter(Slice head) {
  char candidates[] = {',', ';', '\t', '|', ','};
  if (slice_starts_with(head, "name") && slice_length(head) > 4) // --delimiter allows any
    candidates[4] = head.begin[4];
  for (size_t i = 0; i < sizeof candidates; i++) {
    // A table in Markdown has bars too, but text after it.
    if (candidates[i] == '|' && (slice_find(head, "-|-") || slice_find(head, "|--") ||
                                 slice_find(head, "| --") || slice_find(head, "|:-")))
      continue;
    struct csv_parser parser;
    Reader reader = {.line = 1};
    csv_parser_start(&parser, candidates[i], true);
    parse(&parser, &reader, head, TITLE_LINES);
    finish(&parser, &reader);
    if (reader.found_header)
      return candidates[i];
  }
  return '\0';
}

bool csv_read_raw_tables(Source *source, char delimiter, RawTables *raw_tables, Error *error) {
  struct csv_parser parser;
  Reader reader = {.raw_tables = raw_tables, .error = error, .line = 1};
  raw_tables->delimiter = delimiter;
  csv_parser_start(&parser, delimiter, true);
  char *block = NEW_ARRAY(char, READ_BYTES);
  size_t total = 0;
  for (size_t length = READ_BYTES; length == READ_BYTES && !reader.failed;) {
    reader.failed = !source_read(source, block, READ_BYTES, &length, error);
    if (!reader.failed && ((total += length) > LIMIT_CSV_BYTES || source->size > LIMIT_CSV_BYTES))
      reader.failed = !fail(error, "the CSV is longer than the limit of %d MiB", LIMIT_CSV_BYTES / MIB);
    parse(&parser, &reader, (Slice){block, block + (reader.failed ? 0 : length)}, UINT64_MAX);
  }
  free(block);
  finish(&parser, &reader);
  if (source->was_cut)
    defects_note(&raw_tables->defects, DEFECT_CUT_SHORT, total);
  return !reader.failed && raw_tables_find_decimal_mark(raw_tables, error);
}
