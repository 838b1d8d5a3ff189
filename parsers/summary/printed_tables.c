#include "parsers/summary/printed_tables.h"

#include "parsers/summary/log_lines.h"
#include "parsers/summary/printed_row.h"
#include "parsers/summary/quantity.h"

enum {
  MOST_OPEN_TABLES = 4096, // one for each rank that prints at once
  PATIENCE = 1000,         // lines of other text, for each open table, before they count as ended
  LONGEST_ROW = 64 << 10,
};

// A table whose footer may be still to come. Ranks interleave theirs, told apart by their lines' prefixes.
typedef struct {
  size_t raw_table;
  const char *prefix;
  PrintedColumns columns;
  size_t header_length;
  bool has_bars, rows_ended;
} OpenTable;

typedef struct {
  LogReader log;
  RawTables *raw_tables;
  Vec(OpenTable) open;
  size_t other_lines; // since the last line of a table
  Buffer line, text;
} Reader;

static const char *keep(Reader *reader, Slice text) {
  reader->text.count = 0;
  buffer_add_utf8(&reader->text, text);
  return arena_copy(&reader->raw_tables->texts, buffer_slice(&reader->text));
}

// A table converted to Markdown has bars between its cells.
static Slice without_bars(Reader *reader, Slice line) {
  reader->line.count = 0;
  for (const char *p = line.begin; p < line.end; p++) {
    bool is_escaped_bar = *p == '\\' && p + 1 < line.end && p[1] == '|';
    p += is_escaped_bar;
    buffer_append(&reader->line, *p == '|' && !is_escaped_bar ? "  " : p,
                  *p == '|' && !is_escaped_bar ? 2 : 1);
  }
  return buffer_slice(&reader->line);
}

typedef struct {
  Slice prefix, unknown;
  Slice names[MOST_PRINTED_COLUMNS];
  size_t count;
} Header;

static bool find_header(Slice line, Header *header) {
  for (Slice after = line, word; take_word(&after, &word);) {
    if (!slice_equals(word, "Name"))
      continue;
    Slice rest = {word.begin, line.end};
    bool has_time = false;
    for (header->count = 0;
         header->count < MOST_PRINTED_COLUMNS && take_printed_header(&rest, &header->names[header->count]);)
      has_time |= field_of(header->names[header->count++]).type == COLUMN_TIME;
    header->prefix = slice_trim((Slice){line.begin, word.begin});
    header->unknown = slice_trim(rest);
    if (has_time)
      return true;
  }
  return false;
}

static OpenTable *table_of_line(Reader *reader, Slice *line) {
  OpenTable *best = NULL;
  unsigned best_fit = 0;
  size_t best_length = 0;
  vec_each (table, &reader->open) {
    size_t length = 0;
    unsigned fit = log_prefix_fit(table->prefix, *line, &length);
    if (fit >= best_fit && (fit > 0 || !table->rows_ended)) {
      best = table;
      best_fit = fit;
      best_length = fit ? length : 0;
    }
  }
  line->begin += best_length;
  return best;
}

// A new header ends the table that the same writer had open.
static bool end_earlier_table(Reader *reader, const char *prefix, uint64_t line, Error *error) {
  enum { TIME_WEIGHTS = 100 };
  size_t length, kept = 0;
  unsigned own_fit = log_prefix_fit(prefix, slice_of(prefix), &length);
  vec_each (table, &reader->open) {
    unsigned fit = log_prefix_fit(table->prefix, slice_of(prefix), &length);
    if (fit == 0 || length < strlen(prefix) || fit + TIME_WEIGHTS < own_fit)
      reader->open.items[kept++] = *table;
    else if (reader->raw_tables->list.items[table->raw_table].lines.count == 0 && !table->rows_ended &&
             strcmp(table->prefix, prefix) == 0)
      return fail(error,
                  "line %ju: several processes printed their tables at once, and no prefix tells their lines "
                  "apart; print from one rank, or use torchrun --tee or srun --label",
                  (uintmax_t)line);
  }
  reader->open.count = kept;
  return kept < MOST_OPEN_TABLES ||
         fail(error, "line %ju: more than %d tables are open at once", (uintmax_t)line, MOST_OPEN_TABLES);
}

static bool open_table(Reader *reader, const Header *header, LogLine line, bool has_bars, Error *error) {
  if (line.is_unterminated && reader->raw_tables->list.count > 0)
    defects_note(&reader->raw_tables->defects, DEFECT_LOST_ROW, line.number);
  if (line.is_unterminated)
    return true;
  if (slice_starts_with(header->unknown, "\\n") || slice_starts_with(header->unknown, "\\r\\n"))
    return fail(error,
                "line %ju: the table's line ends are spelled \\n, as in a Python string or a JSON log; "
                "print() the table, or take it out with jq -r",
                (uintmax_t)line.number);
  if (slice_length(header->unknown) > 0)
    return fail(error,
                "line %ju: the table has a column that is not PyTorch's, at '%.40s'; if a terminal wrapped "
                "or cut its lines, print it to a file, or else use the trace",
                (uintmax_t)line.number, keep(reader, header->unknown));
  OpenTable table = {.raw_table = reader->raw_tables->list.count,
                     .prefix = keep(reader, header->prefix),
                     .columns.count = header->count,
                     .header_length = slice_length(
                         slice_trim((Slice){header->names[1].begin, header->names[header->count - 1].end})),
                     .has_bars = has_bars};
  if (!end_earlier_table(reader, table.prefix, line.number, error))
    return false;
  RawTable *raw_table = raw_tables_add(reader->raw_tables);
  for (size_t i = 0; i < header->count; i++) {
    table.columns.fields[i] = field_of(header->names[i]);
    vec_push(&raw_table->headers, keep(reader, header->names[i]));
  }
  vec_push(&reader->open, table);
  return true;
}

// "Self CUDA time total: 1.305ms". Without "Self", old tables count nested ops twice.
static bool take_footer(RawTable *raw_table, Slice line) {
  static const char LABEL[] = " time total: ";
  const char *label = slice_find(line, LABEL);
  Quantity total;
  if (!label || !quantity_parse((Slice){label + strlen(LABEL), line.end}, COLUMN_TIME, '.', &total) ||
      !total.has_unit)
    return false;
  Slice before = {line.begin, label};
  if (slice_find(before, "Self "))
    *(slice_find(before, "Self CPU") ? &raw_table->total_self_cpu : &raw_table->total_device) = total.value;
  return true;
}

static bool is_ruler(Slice line) {
  line = slice_trim(line);
  for (const char *p = line.begin; p < line.end; p++)
    if (*p != '-' && *p != ' ')
      return false;
  return slice_length(line) > 3;
}

// The further frames of a row's stack stand under its first, far to the right.
static bool take_frame(Reader *reader, const OpenTable *table, RawTable *raw_table, Slice line) {
  enum { LONGEST_STACK = 16 << 10 };
  size_t source = printed_key_column(&table->columns, BY_STACK);
  Slice frame = slice_trim(line);
  if (source == SIZE_MAX || raw_table->lines.count == 0 ||
      (size_t)(frame.begin - line.begin) < table->header_length / 3)
    return false;
  const char **cell = &raw_table_row(raw_table, raw_table->lines.count - 1)[source];
  if (slice_length(frame) > 0 && strlen(*cell) < LONGEST_STACK) {
    Buffer stack = {0};
    buffer_printf(&stack, "%s;%s", *cell, keep(reader, frame));
    *cell = keep(reader, buffer_slice(&stack));
    vec_free(&stack);
  }
  return true;
}

// PyTorch ends each row with spaces, so a last line without them may have lost digits. The averages tell.
static bool may_be_cut(const PrintedColumns *columns, const Slice *cells, LogLine line) {
  if (!line.is_unterminated || is_space(line.text.end[-1]))
    return false;
  Quantity figures[FIGURE_COUNT] = {0};
  for (size_t i = 0; i < columns->count; i++)
    if (columns->fields[i].role == FIELD_FIGURE)
      quantity_parse(cells[i], columns->fields[i].type, '.', &figures[columns->fields[i].index]);
  bool is_host = figures[FIGURE_CPU_AVG].value > 0;
  double average = (double)figures[is_host ? FIGURE_CPU_AVG : FIGURE_DEVICE_AVG].value;
  double total = (double)figures[is_host ? FIGURE_CPU_TOTAL : FIGURE_DEVICE_TOTAL].value;
  double calls = (double)figures[FIGURE_CALLS].value / COUNT_UNIT;
  return columns->fields[columns->count - 1].role != FIELD_FIGURE ||
         (average > 0 && calls > 0 && total > 2 * calls * average);
}

static bool take_table_line(Reader *reader, OpenTable *table, LogLine line, Error *error) {
  RawTable *raw_table = &reader->raw_tables->list.items[table->raw_table];
  Slice text = table->has_bars ? without_bars(reader, line.text) : line.text, cells[MOST_PRINTED_COLUMNS];
  size_t other_lines = reader->other_lines;
  reader->other_lines = 0;
  if (take_footer(raw_table, text) || (is_ruler(text) && raw_table->lines.count > 0)) {
    table->rows_ended = true;
  } else if (slice_equals(slice_trim(text), "...") || slice_equals(slice_trim(text), "\xE2\x80\xA6")) {
    raw_table->lacks_rows |= !table->rows_ended;
  } else if (printed_row_split(&table->columns, text, cells) && !may_be_cut(&table->columns, cells, line)) {
    const char **row = raw_tables_add_row(reader->raw_tables, raw_table, line.number, error);
    for (size_t i = 0; i < table->columns.count && row; i++)
      row[i] = keep(reader, cells[i]);
    return row != NULL;
  } else if (!table->rows_ended && printed_row_is_likely(text)) {
    defects_note(&reader->raw_tables->defects, DEFECT_LOST_ROW, line.number);
    raw_table->lacks_rows = true;
  } else if (table->rows_ended || !take_frame(reader, table, raw_table, text)) {
    reader->other_lines = other_lines;
  }
  return true;
}

static bool take_line(void *context, LogLine line, Error *error) {
  Reader *reader = context;
  bool succeeded = true;
  reader->other_lines++;
  if (slice_length(line.text) > 0 && slice_length(line.text) <= LONGEST_ROW) {
    Header header;
    OpenTable *table;
    bool may_be_header = slice_find(line.text, reader->log.landmark) &&
                         (slice_find(line.text, "Self ") || slice_find(line.text, " total"));
    bool has_bars = may_be_header && !find_header(line.text, &header);
    if (may_be_header && (!has_bars || find_header(without_bars(reader, line.text), &header))) {
      succeeded = open_table(reader, &header, line, has_bars, error);
      reader->other_lines = 0;
    } else if ((table = table_of_line(reader, &line.text)) && slice_length(line.text) > 0) {
      succeeded = take_table_line(reader, table, line, error);
    }
  }
  if (reader->other_lines > PATIENCE * reader->open.count)
    reader->open.count = 0;
  reader->log.wants_every_line = reader->open.count > 0;
  return succeeded;
}

bool printed_tables_read(Source *source, RawTables *raw_tables, Error *error) {
  Reader reader = {.log = {.landmark = "Name", .take_line = take_line, .context = &reader},
                   .raw_tables = raw_tables};
  raw_tables->decimal_mark = '.';
  bool succeeded = log_read_lines(&reader.log, source, error);
  if (source->was_cut)
    defects_note(&raw_tables->defects, DEFECT_CUT_SHORT, reader.log.bytes_read);
  vec_free(&reader.open);
  vec_free(&reader.line);
  vec_free(&reader.text);
  return succeeded;
}
