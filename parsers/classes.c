#include "parsers/classes.h"

#include "base/choices.h"
#include "parsers/csv_parser.h"
#include "parsers/input/source.h"

// The class is the last cell. A regular expression may hold the separator, so all before it is one.
typedef struct {
  char separator;
  size_t cell_count;
  Buffer regex, class;
  bool is_utf8;
} Line;

static bool is_separator(char c) {
  return c == ',' || c == ';' || c == '\t';
}

static void take_cell(void *bytes, size_t length, void *context) {
  Line *line = context;
  if (line->cell_count++ > 1)
    buffer_append(&line->regex, &line->separator, 1);
  buffer_add(&line->regex, buffer_text(&line->class));
  line->class.count = 0;
  if (length > 0)
    line->is_utf8 &= buffer_add_utf8(&line->class, (Slice){bytes, (const char *)bytes + length});
}

static void trim(Buffer *buffer) {
  Slice kept = slice_trim(buffer_slice(buffer));
  memmove(buffer->items, kept.begin, slice_length(kept));
  buffer->count = slice_length(kept);
}

// A comment or an empty row has no cells.
static void split_line(Slice text, Line *line) {
  line->cell_count = line->regex.count = line->class.count = 0;
  line->is_utf8 = true;
  text = slice_visible(text);
  while (text.end > text.begin && (is_separator(text.end[-1]) || is_space(text.end[-1])))
    text.end--;
  if (slice_length(text) == 0 || *text.begin == '#' || slice_starts_with(text, "sep="))
    return;
  line->separator = ',';
  bool is_quoted = false;
  for (const char *p = text.begin; p < text.end; p++) {
    is_quoted ^= *p == '"';
    if (!is_quoted && is_separator(*p))
      line->separator = *p;
  }
  struct csv_parser parser;
  csv_parser_start(&parser, line->separator, false);
  csv_parse(&parser, text.begin, slice_length(text), take_cell, NULL, line);
  csv_fini(&parser, take_cell, NULL, line);
  csv_free(&parser);
  trim(&line->regex);
  trim(&line->class);
}

static bool is_header(Line *line) {
  return list_holds("regex,regexp,pattern,name,kernel", buffer_text(&line->regex)) &&
         slice_equals_ignoring_case(buffer_slice(&line->class), "class");
}

static bool add_line(ClassRules *rules, Line *line, Error *error) {
  if (line->cell_count == 0)
    return true;
  if (!line->is_utf8)
    return fail(error, "this is not UTF-8; save the file as \"CSV UTF-8\"");
  if (line->regex.count == 0 || line->class.count == 0)
    return fail(error, "write a rule as REGEX,class, such as ^my_kernel,attention");
  return class_rules_add(rules, buffer_text(&line->regex), buffer_text(&line->class), error);
}

// What stands above a header is a title.
bool class_rules_parse(ClassRules *rules, Slice text, Error *error) {
  char line_end = memchr(text.begin, '\n', slice_length(text)) ? '\n' : '\r';
  Line line = {0};
  size_t header = 0, number = 1;
  for (Slice rest = text, piece; !header && slice_split(&rest, line_end, &piece); number++) {
    split_line(piece, &line);
    header = is_header(&line) ? number : 0;
  }
  bool succeeded = true;
  number = 0;
  for (Slice rest = text, piece; succeeded && slice_split(&rest, line_end, &piece);) {
    split_line(piece, &line);
    succeeded = ++number <= header || is_header(&line) || add_line(rules, &line, error);
  }
  if (!succeeded) {
    Buffer place = {0};
    buffer_printf(&place, "line %zu", number);
    error_locate(error, buffer_text(&place));
    vec_free(&place);
  }
  vec_free(&line.regex);
  vec_free(&line.class);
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
