#include "cli/graph_input.h"

#include "analyzers/graph/graph_diff.h"
#include "model/limits.h"

static bool read_graph_input(Input *input, Graphs *graphs, Error *error) {
  if (!input_open(input, NULL, error))
    return false;
  if (input->format.type != INPUT_TEXT)
    return fail(error, "this is %s, not a TorchScript graph; tracecsv timings reads it",
                input->format.type == INPUT_CSV ? "a CSV" : "JSON, such as a trace");
  return graphs_read(input->source, graphs, error);
}

bool read_graph_inputs(InputList *inputs, Graphs *graphs, Error *error) {
  vec_each (input, &inputs->inputs) {
    bool succeeded = read_graph_input(input, graphs, error);
    input_close(input);
    if (!succeeded) {
      error_locate(error, input->label);
      return false;
    }
  }
  return true;
}

bool input_is_graph(Input *input) {
  Slice head;
  Error ignored; // the read that follows meets it again
  return input->format.type == INPUT_TEXT && source_peek(input->source, 16 * MIB, &head, &ignored) &&
         text_holds_graph(head) && !slice_find(head, "CPU total") && !slice_find(head, "Self CPU");
}

static bool check_diff_options(const Options *options, Error *error) {
  if (options->format == FORMAT_SVG)
    return fail(error, "a flame graph needs times, and graphs have none; use tracecsv graph --format dot");
  return !(options->query.metric || options->query.per_step || options->steps || options->timeline.within ||
           options->timeline.step_pattern.text) ||
         fail(error,
              "graphs have no times or steps, so --metric, --within and the step options do not apply");
}

bool compare_graph_inputs(InputList *before, InputList *after, const Options *options, Report *report,
                          Error *error) {
  Graphs sides[2] = {0};
  GraphKey key = GRAPH_BY_KIND;
  bool succeeded = check_diff_options(options, error) && choose_graph_key(options, &key, error) &&
                   read_graph_inputs(before, &sides[0], error) && read_graph_inputs(after, &sides[1], error);
  if (succeeded && sides[0].items && sides[1].items)
    diff_graphs(&vec_last(&sides[0]), &vec_last(&sides[1]), key, node_filter(options), report);
  for (size_t i = 0; i < 2; i++) {
    if (sides[i].count > 1)
      notes_add(&report->notes, "the %s side holds %zu graphs, and the last is compared",
                i ? "second" : "first", sides[i].count);
    graphs_free(&sides[i]);
  }
  return succeeded;
}

bool choose_graph_key(const Options *options, GraphKey *key, Error *error) {
  size_t choice = *key;
  bool is_valid =
      !options->query.by || choose("--by", options->query.by, GRAPH_KEY_NAMES, GRAPH_BY_NODE, &choice, error);
  *key = (GraphKey)choice;
  return is_valid;
}

// `aten::relu` may be given as `relu`, and `aten` stands for all its kinds.
static bool is_of_kind(const GraphNode *node, const char *kinds) {
  const char *colons = strstr(node->kind, "::");
  for (Slice rest = slice_of(kinds), kind; slice_split(&rest, ',', &kind);) {
    kind = slice_trim(kind);
    if (slice_equals(kind, node->kind) || (colons && slice_equals(kind, colons + 2)) ||
        (colons == node->kind + slice_length(kind) && !strncmp(node->kind, kind.begin, slice_length(kind))))
      return true;
  }
  return false;
}

static bool passes(const void *context, const GraphNode *node) {
  const Options *options = context;
  return (!options->kinds || is_of_kind(node, options->kinds)) &&
         (!options->match.text || pattern_matches(&options->match, node->kind) ||
          (node->scope && pattern_matches(&options->match, node->scope)));
}

NodeFilter node_filter(const Options *options) {
  return (NodeFilter){passes, options};
}

Options without_filters(const Options *options) {
  Options rest = *options;
  rest.kinds = NULL;
  rest.match = (Pattern){0};
  return rest;
}
