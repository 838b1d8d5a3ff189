#include "parsers/classes.h"

#include "parsers/csv_parser.h"
#include "parsers/input/source.h"

typedef struct {
  char separator;
  Vec(Slice) cells;
  Arena texts;
  Buffer scratch;
  bool is_utf8;
} Line;

// All zeros is none.
typedef struct {
  size_t line_number, regex_column, class_column, width;
  char separator;
} Header;

static bool is_separator(char c) {
  return c == ',' || c == ';' || c == '\t';
}

static void take_cell(void *bytes, size_t length, void *context) {
  Line *line = context;
  line->scratch.count = 0;
  if (length > 0)
    line->is_utf8 &= buffer_add_utf8(&line->scratch, (Slice){bytes, (const char *)bytes + length});
  vec_push(&line->cells, slice_of(arena_copy(&line->texts, buffer_slice(&line->scratch))));
}

static char last_separator(Slice text) {
  char separator = ',';
  bool is_quoted = false;
  for (const char *p = text.begin; p < text.end; p++) {
    is_quoted ^= *p == '"';
    if (!is_quoted && is_separator(*p))
      separator = *p;
  }
  return separator;
}

// A comment or an empty row has no cells. With a NUL for `separator`, the line's last one counts.
static void split_line(Slice text, char separator, Line *line) {
  line->cells.count = 0;
  line->is_utf8 = true;
  Slice visible = slice_visible(text);
  while (visible.end > visible.begin && (is_separator(visible.end[-1]) || is_space(visible.end[-1])))
    visible.end--;
  if (slice_length(visible) == 0 || *visible.begin == '#' || slice_starts_with(visible, "sep="))
    return;
  while (visible.begin > text.begin && visible.begin[-1] == '\t') // empty cells
    visible.begin--;
  if (!separator)
    separator = last_separator(slice_trim(visible));
  struct csv_parser parser;
  csv_parser_start(&parser, line->separator = separator, false);
  csv_parse(&parser, visible.begin, slice_length(visible), take_cell, NULL, line);
  csv_fini(&parser, take_cell, NULL, line);
  csv_free(&parser);
}

static Slice cell_at(const Line *line, size_t column) {
  return column < line->cells.count ? slice_trim(line->cells.items[column]) : slice_of("");
}

static size_t find_column(const Line *line, const char *title) {
  size_t column = 0;
  while (column < line->cells.count && !slice_equals_ignoring_case(cell_at(line, column), title))
    column++;
  return column;
}

static Header header_of(const Line *line, size_t line_number) {
  static const char *const REGEX_TITLES[] = {"regex", "regexp", "pattern", "name", "kernel"};
  size_t width = line->cells.count, class = find_column(line, "class"), regex = width;
  for (size_t i = 0; i < COUNT_OF(REGEX_TITLES) && regex == width; i++)
    regex = find_column(line, REGEX_TITLES[i]);
  return class < width && regex < width ? (Header){line_number, regex, class, width, line->separator}
                                        : (Header) {
    0
  };
}

// Where the class is the last cell and the pattern the first, the pattern may hold the separator unquoted.
static bool is_plain(Header header) {
  return header.width == 0 || (header.width == 2 && header.regex_column == 0);
}

static Slice all_but_last_cell(Line *line) {
  line->scratch.count = 0;
  for (size_t column = 0; column + 1 < line->cells.count; column++) {
    buffer_repeat(&line->scratch, line->separator, column > 0);
    buffer_add_slice(&line->scratch, line->cells.items[column]);
  }
  return slice_trim(buffer_slice(&line->scratch));
}

static bool add_line(ClassRules *rules, Header header, Line *line, Error *error) {
  if (line->cells.count == 0 || header_of(line, 0).width > 0)
    return true;
  if (!line->is_utf8)
    return fail(error, "this is not UTF-8; save the file as \"CSV UTF-8\"");
  if (!is_plain(header) && line->cells.count > header.width)
    return fail(error, "there are more cells than the header has; a cell that holds '%c' needs quotes",
                line->separator);
  Slice regex = is_plain(header) ? all_but_last_cell(line) : cell_at(line, header.regex_column),
        class = cell_at(line, is_plain(header) ? line->cells.count - 1 : header.class_column);
  if (slice_length(regex) == 0 || slice_length(class) == 0)
    return fail(error, "write a rule as REGEX,class, such as ^my_kernel,attention");
  return class_rules_add(rules, arena_copy(&line->texts, regex), arena_copy(&line->texts, class), error);
}

// What stands above a header is a title.
bool class_rules_parse(ClassRules *rules, Slice text, Error *error) {
  char line_end = memchr(text.begin, '\n', slice_length(text)) ? '\n' : '\r';
  Line line = {0};
  Header header = {0};
  size_t number = 0;
  for (Slice rest = text, piece; header.width == 0 && slice_split(&rest, line_end, &piece);) {
    split_line(piece, '\0', &line);
    header = header_of(&line, ++number);
  }
  bool succeeded = true;
  number = 0;
  for (Slice rest = text, piece; succeeded && slice_split(&rest, line_end, &piece);) {
    split_line(piece, is_plain(header) ? (char)'\0' : header.separator, &line);
    succeeded = ++number <= header.line_number || add_line(rules, header, &line, error);
  }
  if (!succeeded) {
    line.scratch.count = 0;
    buffer_printf(&line.scratch, "line %zu", number);
    error_locate(error, buffer_text(&line.scratch));
  }
  vec_free(&line.cells);
  vec_free(&line.scratch);
  arena_free(&line.texts);
  return succeeded && (rules->list.count > 0 || fail(error, "there are no REGEX,class lines in this file"));
}

bool class_rules_read(ClassRules *rules, const char *path, Error *error) {
  Source source;
  Slice text;
  bool succeeded = source_open_small(&source, path, &text, error) && class_rules_parse(rules, text, error);
  source_close(&source);
  if (!succeeded)
    error_locate(error, path);
  return succeeded;
}
