#include "parsers/graph/syntax.h"

#include "model/limits.h"

#include <ctype.h>
#include <errno.h>

static void skip_spaces(Slice *rest) {
  while (rest->begin < rest->end && *rest->begin == ' ')
    rest->begin++;
}

bool take_text(Slice *rest, const char *text) {
  skip_spaces(rest);
  bool is_next = slice_starts_with(*rest, text);
  rest->begin += is_next ? strlen(text) : 0;
  return is_next;
}

static Slice take_while(Slice *rest, bool (*belongs)(char)) {
  Slice taken = {rest->begin, rest->begin};
  while (taken.end < rest->end && belongs(*taken.end))
    taken.end++;
  rest->begin = taken.end;
  return taken;
}

// ONNX exports name values /fc1/Gemm_output_0 and onnx::Gemm_5.
static bool is_in_value_name(char c) {
  return !strchr(" ,()%", c);
}

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

static bool is_in_kind(char c) {
  return is_in_word(c) || c == ':';
}

bool is_kind_name(Slice text) {
  return slice_length(take_while(&text, is_in_kind)) > 0 && slice_length(text) == 0;
}

Slice take_value_name(Slice *rest) {
  return take_text(rest, "%") ? take_while(rest, is_in_value_name) : (Slice){rest->begin, rest->begin};
}

static bool starts_definition(Slice text) {
  return slice_length(take_value_name(&text)) > 0 && take_text(&text, ":");
}

bool starts_graph(Slice line, const char *at) {
  Slice rest = {at, line.end};
  if (!take_text(&rest, "graph(") ||
      (at > line.begin && (isalpha((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == '.')))
    return false;
  bool is_python = at - line.begin >= 4 && slice_starts_with((Slice){at - 4, at}, "def ");
  return starts_definition(rest) || (!is_python && (take_text(&rest, "):") || take_text(&rest, ") {")));
}

static bool starts_subgraph(Slice rest) {
  return take_text(&rest, "with ") && slice_length(take_while(&rest, is_in_kind)) > 0 &&
         take_text(&rest, "= graph(");
}

static bool starts_node_without_outputs(Slice rest) {
  return take_text(&rest, "= ") &&
         (take_text(&rest, "^") || (slice_find(take_while(&rest, is_in_kind), "::") &&
                                    (take_text(&rest, "(") || take_text(&rest, "["))));
}

static bool starts_block(Slice rest) {
  return take_text(&rest, "block") && slice_length(take_while(&rest, is_digit)) > 0 &&
         take_text(&rest, "(") && (take_text(&rest, "%") || take_text(&rest, ")"));
}

static bool starts_results(Slice rest, const char *word) {
  return take_text(&rest, word) && take_text(&rest, "(") && (take_text(&rest, "%") || take_text(&rest, ")"));
}

static LineKind kind_at(Slice line, const char *at) {
  Slice rest = {at, line.end};
  switch (*at) {
  case 'g':
    return starts_graph(line, at) ? LINE_GRAPH : LINE_OTHER;
  case 'w':
    return starts_subgraph(rest) ? LINE_SUBGRAPH : LINE_OTHER;
  case '%':
    return starts_definition(rest) ? LINE_VALUES : LINE_OTHER;
  case '=':
    return starts_node_without_outputs(rest) ? LINE_VALUES : LINE_OTHER;
  case 'b':
    return starts_block(rest) ? LINE_BLOCK : LINE_OTHER;
  case '-':
    return starts_results(rest, "->") ? LINE_BLOCK_END : LINE_OTHER;
  case 'r':
    return starts_results(rest, "return") ? LINE_RETURN : LINE_OTHER;
  default:
    return LINE_OTHER;
  }
}

LineKind classify_line(Slice line, Slice *statement) {
  for (*statement = line; statement->begin < line.end; statement->begin++) {
    LineKind kind = kind_at(line, statement->begin);
    if (kind != LINE_OTHER)
      return kind;
  }
  return LINE_OTHER;
}

Slice take_balanced(Slice *rest, const char *stops) {
  const char *p = rest->begin;
  size_t depth = 0;
  bool is_quoted = false;
  for (; p < rest->end; p++) {
    if (is_quoted && *p == '\\' && p + 1 < rest->end)
      p++;
    else if (is_quoted || *p == '"')
      is_quoted ^= *p == '"';
    else if (depth == 0 && (strchr(")]}", *p) || strchr(stops, *p)))
      break;
    else if (strchr("([{", *p))
      depth++;
    else if (strchr(")]}", *p))
      depth--;
  }
  Slice taken = slice_trim((Slice){depth > 0 || is_quoted ? p : rest->begin, p});
  rest->begin = p;
  return taken;
}

bool fail_expecting(const char *what, Slice rest, Error *error) {
  enum { QUOTED_WIDTH = 30 };
  Buffer found = {0};
  size_t bytes;
  buffer_add_slice(&found, slice_trim(rest));
  text_width(buffer_text(&found), QUOTED_WIDTH, &bytes);
  if (found.count == 0)
    error_set(error, "the line ends before %s; the graph is cut short, or its lines were wrapped", what);
  else
    error_set(error, "expected %s at '%.*s'; print the graph again", what, (int)bytes, found.items);
  vec_free(&found);
  return false;
}

static bool parse_integer(Slice text, int64_t *value) {
  Slice digits = text;
  take_text(&digits, "-");
  if (slice_length(take_while(&digits, is_digit)) == 0 || slice_length(digits) > 0)
    return false;
  // The line is terminated, and no digit follows the text.
  char *end;
  errno = 0;
  *value = strtoll(text.begin, &end, 10);
  return errno == 0 && end == text.end;
}

static bool parse_real(Slice text, double *value) {
  char *end;
  *value = strtod(text.begin, &end);
  return end == text.end && end > text.begin;
}

typedef Vec(int64_t) Integers;

static bool parse_integers(Slice text, Integers *integers) {
  if (slice_equals(text, "annotate(List[int], [])"))
    return true;
  if (!take_text(&text, "["))
    return false;
  do {
    int64_t value;
    if (!parse_integer(take_balanced(&text, ","), &value))
      return false;
    vec_push(integers, value);
  } while (take_text(&text, ","));
  return slice_equals(text, "]");
}

// What follows a backslash: a letter, up to three octal digits, or the character itself.
static char take_escape(Slice *rest) {
  static const char LETTERS[] = "abfnrtv", MEANINGS[] = "\a\b\f\n\r\t\v";
  unsigned code = 0, digits = 0;
  for (; digits < 3 && rest->begin < rest->end && *rest->begin >= '0' && *rest->begin <= '7'; digits++)
    code = code * 8 + (unsigned)(*rest->begin++ - '0');
  if (digits > 0)
    return (char)code;
  const char *letter = strchr(LETTERS, *rest->begin++);
  return *(letter ? &MEANINGS[letter - LETTERS] : rest->begin - 1);
}

static bool parse_string(Slice text, Buffer *string) {
  if (!take_text(&text, "\""))
    return false;
  Buffer bytes = {0};
  while (slice_length(text) > 1 && *text.begin != '"') {
    char c = *text.begin++;
    vec_push(&bytes, c == '\\' ? take_escape(&text) : c);
  }
  bool is_string = slice_equals(text, "\"");
  if (is_string)
    buffer_add_utf8(string, buffer_slice(&bytes));
  vec_free(&bytes);
  return is_string;
}

static void set_attribute(Graph *graph, GraphNode *node, const char *name, Slice text) {
  GraphAttribute attribute = {.name = name};
  Integers integers = {0};
  Buffer string = {0};
  if (parse_integer(text, &attribute.integer)) {
    attribute.kind = ATTRIBUTE_INT;
  } else if (parse_real(text, &attribute.real)) {
    attribute.kind = ATTRIBUTE_FLOAT;
  } else if (parse_integers(text, &integers)) {
    attribute.kind = ATTRIBUTE_INTS;
    attribute.integers = integers.items;
    attribute.count = integers.count;
  } else {
    attribute.kind = parse_string(text, &string) ? ATTRIBUTE_STRING : ATTRIBUTE_OTHER;
    if (attribute.kind == ATTRIBUTE_OTHER)
      buffer_add_slice(&string, text);
    attribute.text = buffer_text(&string);
  }
  graph_set_attribute(graph, node, attribute);
  vec_free(&integers);
  vec_free(&string);
}

bool take_attributes(Slice *rest, Graph *graph, GraphNode *node, Error *error) {
  do {
    skip_spaces(rest);
    Slice name = take_while(rest, is_in_kind);
    if (slice_length(name) == 0 || !take_text(rest, "="))
      return fail_expecting("an attribute such as value=1", *rest, error);
    if (node->attributes.count == LIMIT_NODE_PARTS)
      return fail(error, "the node has more than the limit of %d attributes", LIMIT_NODE_PARTS);
    set_attribute(graph, node, graph_slice(graph, name), take_balanced(rest, ","));
  } while (take_text(rest, ","));
  return take_text(rest, "]") || fail_expecting("the ']' after the attributes", *rest, error);
}
