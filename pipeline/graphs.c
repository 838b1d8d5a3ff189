#include "pipeline/graphs.h"

#include "analyzers/graph/graph_diff.h"
#include "model/limits.h"
#include "pipeline/arrange.h"
#include "pipeline/intake.h"

static bool read_graph_input(Input *input, Graphs *graphs, Error *error) {
  if (!input_open(input, NULL, error))
    return false;
  if (input->format.type != INPUT_TEXT)
    return fail(error, "this is %s, not a TorchScript graph; tracecsv timings reads it",
                input->format.type == INPUT_CSV ? "a CSV" : "JSON, such as a trace");
  return graphs_read(input->source, graphs, error);
}

static bool read_graph_inputs(InputList *inputs, Graphs *graphs, Error *error) {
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

// Keeps `key` without --by.
static bool choose_graph_key(const Request *request, GraphKey *key, Error *error) {
  size_t choice = *key;
  bool is_valid =
      !request->query.by || choose("--by", request->query.by, GRAPH_KEY_NAMES, GRAPH_BY_NODE, &choice, error);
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
  const Request *request = context;
  return (!request->rows.kinds || is_of_kind(node, request->rows.kinds)) &&
         (!request->rows.match.text || pattern_matches(&request->rows.match, node->kind) ||
          (node->scope && pattern_matches(&request->rows.match, node->scope)));
}

// Applies --kind and --match to nodes, before they are counted.
static NodeFilter node_filter(const Request *request) {
  return (NodeFilter){passes, request};
}

// The filters have been applied to the nodes.
static bool arrange_rest(Table *table, const Request *request, Notes *notes, Error *error) {
  Request rest = *request;
  rest.rows = (RowChoice){.top = request->rows.top};
  return arrange_table(table, &rest, notes, error);
}

static bool check_diff_options(const Request *request, Error *error) {
  if (request->form == FORM_FLAME_GRAPH)
    return fail(error, "a flame graph needs times, and graphs have none; use tracecsv graph --format dot");
  return !(request->query.metric || request->query.per_step || request->timeline.has_step_range ||
           request->timeline.within || request->timeline.step_pattern.text) ||
         fail(error,
              "graphs have no times or steps, so --metric, --within and the step options do not apply");
}

bool compare_graphs(InputList *before, InputList *after, const Request *request, Report *report,
                    Error *error) {
  Graphs sides[2] = {0};
  GraphKey key = GRAPH_BY_KIND;
  bool succeeded = check_diff_options(request, error) && choose_graph_key(request, &key, error) &&
                   read_graph_inputs(before, &sides[0], error) && read_graph_inputs(after, &sides[1], error);
  if (succeeded && sides[0].items && sides[1].items)
    diff_graphs(&vec_last(&sides[0]), &vec_last(&sides[1]), key, node_filter(request), report);
  for (size_t i = 0; i < 2; i++) {
    if (sides[i].count > 1)
      notes_add(&report->notes, "the %s side holds %zu graphs, and the last is compared",
                i ? "second" : "first", sides[i].count);
    graphs_free(&sides[i]);
  }
  return succeeded && arrange_rest(&report->sections[0].table, request, &report->notes, error);
}

static bool check_drawing(const Request *request, Error *error) {
  const Query *query = &request->query;
  const RowChoice *rows = &request->rows;
  return !(query->by || query->columns || query->sort || rows->top || rows->kinds || rows->match.text) ||
         fail(error, "--format dot draws every node, so it takes no option that picks rows or columns");
}

static bool list_nodes(const Request *request, GraphKey key, Result *result, Error *error) {
  const Graphs *graphs = &result->graphs;
  tabulate_graphs(graphs->items, graphs->count, key, node_filter(request), &result->table);
  if (graphs->count > 1)
    notes_add(&result->notes, "read %zu graphs; the graph column numbers them", graphs->count);
  if (result->table.row_count == 0)
    notes_add(&result->notes, request->rows.kinds || request->rows.match.text
                                  ? "no node passes --match or --kind"
                                  : "the graph has no nodes");
  return arrange_rest(&result->table, request, &result->notes, error);
}

bool answer_graph(const Request *request, Result *result, Error *error) {
  Intake intake = {0};
  GraphKey key = GRAPH_BY_NODE;
  bool succeeded = choose_graph_key(request, &key, error) &&
                   intake_list(&intake, &request->inputs, request, error) &&
                   read_graph_inputs(&intake.inputs, &result->graphs, error) &&
                   (request->form == FORM_DRAWING ? check_drawing(request, error)
                                                  : list_nodes(request, key, result, error));
  intake_close(&intake, result);
  return succeeded;
}
