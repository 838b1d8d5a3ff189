#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define GRAPHS "cp $DATA/graphs/* .; "

Test(graph, lists_each_node) {
  const char *rows = OUTPUT(GRAPHS "tracecsv graph branch_scripted.txt");
  expect_holds(rows, "index,kind,outputs,types,inputs,attributes,uses,scope,source\n"
                     "0,prim::Constant,%3,int,,value=0,1,,record_graphs.py:19:18\n");
  expect_text(cell_of(rows, "4", "uses"), "4");
  expect_text(cell_of(rows, "11", "inputs"), "%y.1, %level.1, %14");
  expect_text(OUTPUT("tracecsv graph branch_scripted.txt --kind add --columns index,parent,block"),
              "index,parent,block\n7,6,0\n8,6,0\n11,10,1\n");
  expect_text(OUTPUT("tracecsv graph fused.txt --by kind --match 'Group|mul' --columns kind,nodes"),
              "kind,nodes\naten::mul,2\nprim::TensorExprGroup,1\n");
}

// LeNet-5 has 61,706 parameters.
Test(graph, adds_up_parameters_and_flops) {
  const char *kinds = OUTPUT(GRAPHS "tracecsv graph lenet_flat.txt --by kind");
  expect_holds(kinds, text_of("aten::_convolution,2,2572,%d\n", 2 * 25 * (6 * 28 * 28 + 6 * 16 * 10 * 10)));
  expect_holds(kinds, text_of("aten::linear,3,59134,%d\n", 2 * (400 * 120 + 120 * 84 + 84 * 10)));
  const char *scopes = OUTPUT("tracecsv graph lenet_inlined.txt --by scope");
  expect_holds(scopes, "__module.fc1,1,48120,96000\n");
  expect_holds(scopes, "__module.conv1,9,,\n");
}

Test(graph, a_shared_weight_counts_once_and_a_gap_blanks_the_total) {
  write_file("g.txt", "graph(%x : Float(2, 3), %w : Float(3, 3), %u : Tensor):\n"
                      "%a : Float(2, 3) = aten::linear(%x, %w), scope: known\n"
                      "%b : Float(2, 3) = aten::linear(%a, %w), scope: known\n"
                      "%c : Float(2, 3) = aten::relu(%b), scope: gap\n"
                      "%d : Tensor = aten::relu(%u), scope: gap\n"
                      "return (%c, %d)\n");
  expect_text(OUTPUT("tracecsv graph g.txt --by scope"),
              "scope,nodes,parameters,flops\nknown,2,9,72\ngap,2,,\n");
}

Test(graph, counts_the_nodes_that_tracebench_fuses) {
  write_file("g.txt", "graph(%x : Float(1, 1, 2, 4), %w : Float(3, 4), %b : Float(3), %g : Float(3)):\n"
                      "%h : Float(1, 1, 2, 3) = fused::linear_relu(%x, %w, %b)\n"
                      "%a : Float(1, 1, 2, 3) = aten::scaled_dot_product_attention(%h, %h, %h)\n"
                      "%size : int[] = prim::Constant[value=[3]]()\n"
                      "%none : NoneType = prim::Constant()\n"
                      "%eps : float = prim::Constant[value=1e-05]()\n"
                      "%y : Float(1, 1, 2, 3) = fused::add_layer_norm(%h, %size, %g, %none, %eps, %a)\n"
                      "return (%y)\n");
  const char *kinds = OUTPUT("tracecsv graph g.txt --by kind");
  expect_holds(kinds, "fused::linear_relu,1,15,54\n");
  expect_holds(kinds, "aten::scaled_dot_product_attention,1,,48\n");
  expect_holds(kinds, "fused::add_layer_norm,1,3,36\n");
}

Test(graph, reads_files_as_people_save_them) {
  const char *ways[] = {
      "gzip < fused.txt",
      "printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/' fused.txt",
      "echo 'def graph():'; echo '```text'; sed 's/^/\\t/' fused.txt; echo '```'",
      "sed 's/^ *//' fused.txt",
      "nl fused.txt",
      "sed 's/^/[2027-01-02 10:00:01,5] INFO rank=0 \\x1b[32m/' fused.txt",
      "seq 90000; printf 'Exported graph: '; sed '4a Warning: 50% done' fused.txt; echo bye"};
  const char *wanted = OUTPUT(GRAPHS "tracecsv graph fused.txt");
  for (size_t i = 0; i < COUNT_OF(ways); i++)
    cr_expect_str_eq(OUTPUT("(%s) | tracecsv graph", ways[i]), wanted, "%s", ways[i]);
}

Test(graph, several_are_numbered_even_if_interleaved) {
  const char *wanted =
      expect_code(run(GRAPHS "tracecsv graph fused.txt loop_scripted.txt --by kind"), 0, "read 2 graphs");
  expect_holds(wanted, "prim::Loop,1,,,2\n");
  expect_text(
      OUTPUT("paste -d '\\n' <(sed 's/^/[rank0]: /' fused.txt) <(sed 's/^/[rank1]: /' loop_scripted.txt) | "
             "tracecsv graph --by kind"),
      wanted);
}

Test(graph, text_stays_text) {
  write_file("g.txt",
             "graph(%x : Tensor):\n%y : Tensor = aten::relu(%x), scope: =A1\"];\\N&lt;\nreturn (%y)\n");
  expect_holds(OUTPUT("tracecsv graph g.txt"), "\"'=A1\"\"];\\N&lt;\"");
  const char *dot = OUTPUT("tracecsv graph g.txt -o g.dot && cat g.dot");
  expect_holds(dot, "\\n=A1\\\"];\\\\N&amp;lt;\\n\"");
  expect_holds(dot, "  v0 -> n2;\n  n2 -> n1;\n}\n");
}

Test(graph, diff_shows_what_came_and_went) {
  const char *rows = expect_code(run(GRAPHS "tracecsv diff lenet_inlined.txt lenet_frozen.txt"), 0,
                                 "79 before, 42 after; 0 kinds came and 1 went");
  expect_holds(rows, "name,kind,status,calls_before,calls_after,delta_calls\n"
                     "prim::ListConstruct,node,changed,17,1,-16\n"
                     "prim::GetAttr,node,removed,15,0,-15\n");
  expect_text(
      cell_of(OUTPUT("tracecsv diff pointwise_scripted.txt - < fused.txt"), "prim::TypeCheck", "status"),
      "added");
  expect_text(cell_of(OUTPUT("tracecsv diff lenet_inlined.txt lenet_frozen.txt --by scope"), "__module.conv2",
                      "delta_calls"),
              "-8");
}

Test(graph, the_wrong_input_gets_a_pointer) {
  REFUSES("read it with tracecsv graph", GRAPHS "tracecsv fused.txt");
  REFUSES("read it with tracecsv graph", "tracecsv steps fused.txt");
  REFUSES("read it with tracecsv graph", "tracecsv diff $DATA/cases/wall.json fused.txt");
  REFUSES("not a TorchScript graph", "tracecsv diff fused.txt $DATA/cases/wall.json");
  REFUSES("not a TorchScript graph", "tracecsv graph $DATA/cases/wall.json");
  REFUSES("found no TorchScript graph", "echo hello | tracecsv graph");
  REFUSES("stdin: line 1: the graph that starts here is cut short",
          "head -n 20 lenet_flat.txt | tracecsv graph");
  REFUSES("draws every node", "tracecsv graph fused.txt --format dot --by kind");
  REFUSES("do not apply", "tracecsv diff fused.txt fused.txt --metric wall");
}
