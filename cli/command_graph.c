#include "cli/analysis_command.h"
#include "cli/destination.h"
#include "cli/graph_input.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "render/dot.h"

static bool draw(const Graphs *graphs, const Options *options, Error *error) {
  const Query *query = &options->query;
  if (query->by || query->columns || query->sort || options->top || options->kinds || options->match.text)
    return fail(error, "--format dot draws every node, so it takes no option that picks rows or columns");
  Destination destination;
  if (!destination_open(&destination, options, error))
    return false;
  vec_each (graph, graphs)
    write_dot(&destination.output, graph);
  return destination_close(&destination, error);
}

static bool list(const Graphs *graphs, GraphKey key, const Options *options, Error *error) {
  Table table = {0};
  Notes notes = {0};
  Destination destination;
  Options rest = without_filters(options);
  tabulate_graphs(graphs->items, graphs->count, key, node_filter(options), &table);
  if (graphs->count > 1)
    notes_add(&notes, "read %zu graphs; the graph column numbers them", graphs->count);
  if (table.row_count == 0)
    notes_add(&notes, options->kinds || options->match.text ? "no node passes --match or --kind"
                                                            : "the graph has no nodes");
  bool succeeded =
      arrange_table(&table, &rest, &notes, error) && destination_open(&destination, options, error);
  if (succeeded) {
    write_table(&destination.output, &table, options->format);
    succeeded = destination_close(&destination, error);
  }
  if (succeeded && !options->quiet)
    say_notes(&notes);
  pool_free(&notes);
  table_free(&table);
  return succeeded;
}

ExitCode run_graph(const Options *options, Error *error) {
  InputList inputs = {0};
  Graphs graphs = {0};
  GraphKey key = GRAPH_BY_NODE;
  bool succeeded =
      choose_graph_key(options, &key, error) && list_inputs(&options->operands, &inputs, error) &&
      destination_check(options, &inputs, error) && read_graph_inputs(&inputs, &graphs, error) &&
      (options->format == FORMAT_DOT ? draw(&graphs, options, error) : list(&graphs, key, options, error));
  graphs_free(&graphs);
  input_list_free(&inputs);
  return succeeded ? EXIT_DONE : EXIT_ERROR;
}
