// Sorts a log's lines among the graphs in it, since several ranks may print theirs at once.
#include "parsers/graph/graph_text.h"

#include "model/limits.h"
#include "parsers/graph/assembler.h"
#include "parsers/summary/log_lines.h"

#include <stdio.h>

#define LANDMARK "graph("

typedef struct {
  Assembler assembler;
  size_t slot;        // among the graphs, which keep the order of their first lines
  const char *prefix; // what stood before its first line
  uint64_t first_line;
} OpenGraph;

typedef struct {
  LogReader log;
  Graphs *graphs;
  Vec(OpenGraph) open;
  Pool prefixes;
  Buffer line;
  size_t items;
} Reader;

static bool fail_at(uint64_t line, Error *error) {
  char place[NUMBER_TEXT_SIZE];
  snprintf(place, sizeof place, "line %ju", (uintmax_t)line);
  error_locate(error, place);
  return false;
}

static OpenGraph *open_graph(Reader *reader, Slice prefix, uint64_t line) {
  OpenGraph opened = {.slot = reader->graphs->count, .first_line = line};
  opened.prefix = pool_text(&reader->prefixes, pool_intern_slice(&reader->prefixes, slice_trim(prefix)));
  graph_init(&opened.assembler.graph);
  vec_push(reader->graphs, (Graph){0});
  vec_push(&reader->open, opened);
  return &vec_last(&reader->open);
}

static void close_graph(Reader *reader, OpenGraph *open) {
  reader->graphs->items[open->slot] = open->assembler.graph;
  assembler_free(&open->assembler);
  memmove(open, open + 1, (size_t)(&vec_last(&reader->open) - open) * sizeof *open);
  reader->open.count--;
}

// The open graph whose prefix the line fits best, and of equals the latest.
static OpenGraph *owner_of(Reader *reader, Slice line) {
  OpenGraph *best = NULL;
  unsigned best_fit = 0;
  vec_each (open, &reader->open) {
    unsigned fit = log_prefix_fit(open->prefix, line, &(size_t){0});
    if (fit >= best_fit) {
      best = open;
      best_fit = fit;
    }
  }
  return best;
}

// Valid UTF-8, with spaces for control characters.
static Slice clean_line(Buffer *out, Slice line) {
  out->count = 0;
  buffer_add_utf8(out, line);
  vec_each (c, out)
    *c = (unsigned char)*c < ' ' || *c == '\x7F' ? (char)' ' : *c;
  return slice_trim(buffer_slice(out));
}

static bool take_statement(Reader *reader, Slice line, uint64_t number, Error *error) {
  Slice statement;
  LineKind kind = classify_line(line, &statement);
  if (kind == LINE_GRAPH && reader->open.count == LIMIT_OPEN_GRAPHS)
    return fail(error, "more than the limit of %d graphs are unfinished here", LIMIT_OPEN_GRAPHS);
  OpenGraph *open = kind == LINE_GRAPH ? open_graph(reader, (Slice){line.begin, statement.begin}, number)
                                       : owner_of(reader, line);
  if (!open)
    return true;
  Assembler *assembler = &open->assembler;
  // Other output may come between a graph's lines, but what is left of a node must not pass for that.
  if (kind == LINE_OTHER)
    return !assembler->block ||
           !(slice_starts_with(line, "%") || (slice_find(line, "::") && slice_find(line, "(%"))) ||
           fail_expecting("a node", line, error);
  size_t items_before = assembler->items;
  if (!assembler_take(assembler, kind, statement, error))
    return false;
  reader->items += assembler->items - items_before;
  if (!assembler_wants_lines(assembler))
    close_graph(reader, open);
  return (reader->items <= LIMIT_GRAPH_ITEMS && reader->graphs->count <= LIMIT_GRAPHS) ||
         fail(error, "the input is past the limit of %d graphs, or of %d nodes, values and operands",
              LIMIT_GRAPHS, LIMIT_GRAPH_ITEMS);
}

static bool take_line(void *context, LogLine line, Error *error) {
  Reader *reader = context;
  bool succeeded = take_statement(reader, clean_line(&reader->line, line.text), line.number, error);
  reader->log.wants_every_line = reader->open.count > 0;
  return succeeded || fail_at(line.number, error);
}

// From the source or, if that is NULL, from the text.
static bool read_graphs(Source *source, Slice text, Graphs *graphs, Error *error) {
  size_t count_before = graphs->count;
  Reader reader = {.log = {.landmark = LANDMARK, .take_line = take_line, .context = &reader},
                   .graphs = graphs};
  bool succeeded =
      source ? log_read_lines(&reader.log, source, error) : log_read_text(&reader.log, text, error);
  while (reader.open.count > 0) {
    OpenGraph *open = reader.open.items;
    succeeded =
        succeeded && (assembler_check_whole(&open->assembler, error) || fail_at(open->first_line, error));
    close_graph(&reader, open);
  }
  vec_free(&reader.open);
  vec_free(&reader.line);
  pool_free(&reader.prefixes);
  if (succeeded && source && source->was_cut)
    return fail(error, "the compressed data is cut short, so graphs may be missing; copy the file again");
  return succeeded && (graphs->count > count_before ||
                       fail(error, "found no TorchScript graph; print one with "
                                   "print(torch.jit.trace(model, example).inlined_graph)"));
}

bool graphs_read(Source *source, Graphs *graphs, Error *error) {
  return read_graphs(source, (Slice){0}, graphs, error);
}

void graphs_free(Graphs *graphs) {
  vec_each (graph, graphs)
    graph_free(graph);
  vec_free(graphs);
}

bool graph_parse(Slice text, Graph *graph, Error *error) {
  Graphs graphs = {0};
  bool succeeded = read_graphs(NULL, text, &graphs, error) &&
                   (graphs.count == 1 || fail(error, "expected one graph, and found %zu", graphs.count));
  *graph = succeeded && graphs.items ? graphs.items[--graphs.count] : (Graph){0};
  graphs_free(&graphs);
  return succeeded;
}

bool text_holds_graph(Slice text) {
  for (const char *at = text.begin; (at = slice_find((Slice){at, text.end}, LANDMARK)); at++) {
    bool follows_colour = at - text.begin >= 2 && at[-1] == 'm' && is_digit(at[-2]);
    if (starts_graph((Slice){follows_colour ? at : text.begin, text.end}, at))
      return true;
  }
  return false;
}
