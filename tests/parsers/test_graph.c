#include "model/graph_print.h"
#include "model/limits.h"
#include "parsers/graph/graph_text.h"
#include "tests/support/shell.h"

static Graph parsed(const char *text) {
  Graph graph;
  Error error;
  cr_assert(graph_parse(slice_of(text), &graph, &error), "%s", error.message);
  return graph;
}

static const char *sample(const char *name) {
  return read_file(text_of("%s/tests/data/graphs/%s.txt", SOURCE_DIR, name));
}

static const char *printed(const Graph *graph) {
  Buffer text = {0};
  graph_print(&text, graph);
  return keep((char *)buffer_text(&text));
}

static const char *reprinted(const char *text) {
  Graph graph = parsed(text);
  text = printed(&graph);
  graph_free(&graph);
  return text;
}

static bool texts_give_equal_graphs(const char *first, const char *second) {
  Graph a = parsed(first), b = parsed(second);
  bool equal = graph_equal(&a, &b);
  graph_free(&a);
  graph_free(&b);
  return equal;
}

static const char *refusal(const char *text) {
  Graph graph;
  Error error;
  cr_assert_not(graph_parse(slice_of(text), &graph, &error), "%s", text);
  return text_of("%s", error.message);
}

Test(graph, prints_what_pytorch_printed) {
  const char *names[] = {"branch_scripted", "loop_scripted", "lenet_flat", "lenet_inlined", "fused"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    expect_text(reprinted(sample(names[i])), sample(names[i]));
  cr_expect(texts_give_equal_graphs(sample("lenet_frozen"), reprinted(sample("lenet_frozen"))));
}

Test(graph, old_dialects_read_like_the_new) {
  const char *old = "graph(%x : Float(2!, 3)\n"
                    "      %c : bool) {\n"
                    "  %y : Float(2:3, 3:1) = prim::If(%c), scope: Net/Gate[g]\n"
                    "    block0() {\n      -> (%x)\n    }\n"
                    "    block1() {\n      -> (%x)\n    }\n"
                    "  return (%y);\n}\n";
  Graph graph = parsed(old);
  const GraphNode *gate = graph.body->first;
  expect_text(gate->scope, "Net/Gate[g]");
  cr_expect_eq(gate->blocks.count, 2);
  cr_expect_eq(type_element_count(gate->outputs.items[0]->type), 6);
  cr_expect_eq(type_element_count(block_inputs(graph.body)->items[0]->type), 6);
  cr_expect_eq(block_inputs(graph.body)->items[0]->uses.count, 2);
  graph_free(&graph);
}

Test(graph, attributes_are_typed) {
  Graph graph = parsed("graph(%/in/x_0 : Float(*, 3, device=cpu)):\n"
                       "  %onnx::Conv_5 : Tensor = onnx::Conv[pads=[0, -1], eps=1.0000000000000001e-05, "
                       "tag=\"a\\\"], # \\303\\251\", value={8}](%/in/x_0) # m.py:3:0\n"
                       "  %2 : Tensor = ^Scale[inplace=0](2.5)(%onnx::Conv_5)\n"
                       "   = prim::Print(%2)\n"
                       "  return (%2)\n");
  const GraphNode *conv = graph.body->first;
  cr_expect_eq(node_attribute(conv, "pads")->integers[1], -1);
  cr_expect_eq(node_attribute(conv, "eps")->real, 1e-5);
  expect_text(node_attribute(conv, "tag")->text, "a\"], # \xC3\xA9");
  cr_expect_eq(node_attribute(conv, "value")->kind, ATTRIBUTE_OTHER);
  expect_text(conv->source, "m.py:3:0");
  cr_expect_eq(type_element_count(conv->inputs.items[0]->type), BLANK);
  expect_text(conv->next->kind, "prim::PythonOp");
  expect_text(node_attribute(conv->next, "name")->text, "Scale");
  expect_text(graph.body->last->kind, "prim::Print");
  graph_free(&graph);
}

Test(graph, equality_sees_all_but_names) {
  const char *form = "graph(%%a : Tensor, %%b : Tensor):\n%%%s : %s = %s\nreturn (%%%s)";
  const char *base = text_of(form, "c", "Tensor", "x::f[k=1](%a, %b)", "c");
  cr_expect(texts_give_equal_graphs(base, text_of(form, "d", "Tensor", "x::f[k=1](%a, %b)", "d")));
  cr_expect_not(texts_give_equal_graphs(base, text_of(form, "c", "Float(1)", "x::f[k=1](%a, %b)", "c")));
  cr_expect_not(texts_give_equal_graphs(base, text_of(form, "c", "Tensor", "x::f[k=1](%a, %b)", "a")));
  const char *others[] = {"x::g[k=1](%a, %b)", "x::f[k=2](%a, %b)", "x::f[k=1.](%a, %b)", "x::f[k=1](%b, %a)",
                          "x::f[k=1](%a, %b), scope: s"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    cr_expect_not(texts_give_equal_graphs(base, text_of(form, "c", "Tensor", others[i], "c")), "%s",
                  others[i]);
}

Test(graph, edits_keep_uses_and_order) {
  Graph graph;
  graph_init(&graph);
  const GraphType *matrix = graph_tensor_type(&graph, "Float", (int64_t[]){-1, 3}, 2);
  GraphValue *x = graph_add_input(&graph, graph.body, matrix, "x");
  GraphNode *slow = graph_append(&graph, graph.body, "aten::mul");
  node_add_input(slow, x);
  node_add_input(slow, x);
  block_add_output(graph.body, graph_add_output(&graph, slow, matrix, "x"));

  GraphNode *fast = graph_insert_before(&graph, slow, "aten::pow");
  node_add_input(fast, x);
  node_add_input(fast, graph_int(&graph, fast, 3));
  node_replace_input(fast, 1, graph_float(&graph, fast, 2));
  value_replace_uses(slow->outputs.items[0], graph_add_output(&graph, fast, matrix, "x"));
  block_each (node, graph.body)
    if (!node_has_uses(node))
      node_remove(node);
  node_move_before(graph_ints(&graph, graph.body->results, NULL, 0)->node, graph.body->first);

  cr_expect(x->uses.count == 1 && x->uses.items[0].user == fast);
  expect_text(printed(&graph), "graph(%x : Float(*, 3)):\n"
                               "  %5 : int[] = prim::Constant[value=annotate(List[int], [])]()\n"
                               "  %3 : float = prim::Constant[value=2.]()\n"
                               "  %x.2 : Float(*, 3) = aten::pow(%x, %3)\n"
                               "  return (%x.2)\n");
  Graph copy = parsed(printed(&graph));
  cr_expect(graph_equal(&graph, &copy));
  graph_free(&copy);
  graph_free(&graph);
}

Test(graph, removing_a_node_drops_the_uses_in_its_blocks) {
  Graph graph = parsed(sample("branch_scripted"));
  GraphNode *branching = graph.body->last;
  GraphValue *y = block_inputs(graph.body)->items[1];
  value_replace_uses(branching->outputs.items[0], y);
  node_remove(branching);
  cr_expect(y->uses.count == 1 && y->uses.items[0].user == graph.body->results);
  cr_expect_not(node_has_uses(graph.body->last));
  graph_free(&graph);
}

Test(graph, prints_as_code) {
  Graph graph = parsed(sample("loop_scripted"));
  Buffer code = {0};
  graph_print_code(&code, &graph, "forward");
  expect_holds(buffer_text(&code), "def forward(x: Tensor,\n    n: int) -> ");
  expect_holds(buffer_text(&code), "  x_1 = x\n"
                                   "  for i in range(n):\n"
                                   "    _13 = torch.remainder(i, 2)\n"
                                   "    _15 = torch.eq(_13, 0)\n"
                                   "    if _15:\n"
                                   "      x_2 = torch.mul(x_1, 2.5)\n"
                                   "      x_3 = x_2\n"
                                   "    else:\n"
                                   "      x_3 = x_1\n"
                                   "    x_1 = x_3\n");
  vec_free(&code);
  graph_free(&graph);
}

Test(graph, no_cut_passes_for_whole) {
  const char *text = sample("fused");
  for (int length = 0; length < (int)strlen(text) - 1; length++)
    cr_expect_not(graph_parse((Slice){text, text + length}, &(Graph){0}, &(Error){""}), "%d", length);
}

Test(graph, damage_is_named) {
  static const char *const CASES[][2] = {
      {"%y : int = a::f(%z)", "line 2: %z is used where it is not defined"},
      {"%y : int = a::f(%y)", "%y is used where"},
      {"%x : int = a::f()", "%x is defined twice"},
      {"%y : int = a::f(%x", "the line ends before the ')'"},
      {"%y int a::f(%x)", "expected a node"},
      {"%y : int = a::f(%x) # m.py:1:0 %z : int = a::g(%x)", "expected the end of the line"},
      {"block0():", "belongs to no node"},
      {"-> (%x)", "none is open"},
      {"= a::f()\nblock0():\n%y : int = a::g()\n-> ()\n= a::h(%y)", "line 6: %y is used where"},
      {"= prim::FusionGroup_0(%x)", "lacks its part 'with prim::FusionGroup_0"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    expect_holds(refusal(text_of("graph(%%x : int):\n%s\nreturn (%%x)\n", CASES[i][0])), CASES[i][1]);
  expect_holds(refusal("graph(%x : Float(2,\n%y : int):\nreturn (%x)"), "line 1: the line ends before");
}

Test(graph, nesting_has_a_limit) {
  Buffer text = {0};
  buffer_add(&text, "graph():\n");
  for (int i = 0; i <= LIMIT_GRAPH_DEPTH; i++)
    buffer_add(&text, "= prim::If()\nblock0():\n");
  expect_holds(refusal(buffer_text(&text)), "deeper than the limit");
  vec_free(&text);
}
