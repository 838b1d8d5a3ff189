#include "model/graph_print.h"
#include "parsers/graph/graph_text.h"
#include "tests/support/shell.h"
#include "workloads/engine/jit/script/script.h"

static const char *data_file(const char *name) {
  return read_file(text_of("%s/tests/data/%s", SOURCE_DIR, name));
}

// The function's code after compiling, or the error.
static const char *outcome(const char *source, const char *name) {
  Graph graph;
  Error error;
  Buffer code = {0};
  if (script_compile(slice_of(source), "f.py", name, &graph, &error))
    graph_print_code(&code, &graph, "f");
  else
    buffer_add(&code, error.message);
  graph_free(&graph);
  return keep((char *)buffer_text(&code));
}

static const char *outcome_of_body(const char *body) {
  return outcome(text_of("def f(x, n: int):\n    %s\n", body), NULL);
}

Test(script, compiles_to_the_nodes_that_pytorch_makes) {
  const char *names[] = {"pointwise", "branch"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    Graph graphs[2];
    Error error;
    cr_assert(script_compile(slice_of(data_file(text_of("scripts/%s.py", names[i]))), "f.py", NULL,
                             &graphs[0], &error));
    cr_assert(
        graph_parse(slice_of(data_file(text_of("graphs/%s_scripted.txt", names[i]))), &graphs[1], &error));
    expect_text(block_outputs(graphs[0].body)->items[0]->node->source, i ? "f.py:6:4" : "f.py:8:11");
    for (size_t side = 0; side < 2; side++)
      graph_each (node, &graphs[side])
        node->source = NULL;
    cr_expect(graph_equal(&graphs[0], &graphs[1]), "%s", names[i]);
    graph_free(&graphs[0]);
    graph_free(&graphs[1]);
  }
}

Test(script, lowers_each_construct) {
  static const char *const CASES[][2] = {
      {"return 2 - x", "  _3 = torch.neg(x)\n  _5 = torch.add(_3, 2, 1)\n"},
      {"return 2 / x", "  _3 = torch.reciprocal(x)\n  _4 = torch.mul(_3, 2)\n"},
      {"return n - 1 - -2.5 * n",
       "  _3 = torch.sub(n, 1)\n  _5 = torch.mul(-2.5, n)\n  _6 = torch.sub(_3, _5)\n"},
      {"return n / 2", "-> float:"},
      {"return x[n].relu()", "torch.select(x, 0, n)"},
      {"x *= n\n    return x", "  x_1 = torch.mul(x, n)\n  return x_1\n"},
      {"return n > 0 or n < -9", "  if _3:\n    _7 = True\n  else:\n    _6 = torch.lt(n, -9)\n    _7 = _6\n"},
      {"if n: x = -x\n    return x", "    x_2 = x_1\n  else:\n    x_2 = x\n  return x_2\n"},
      {"if n: t = 1\n    else: t = x\n    return x", "    pass\n  else:\n    pass\n  return x\n"},
      {"if n > 1:\n        if x: return x\n        x = x.exp()\n    return x.tanh()",
       "      x_1 = torch.exp(x)\n      _8 = torch.tanh(x_1)\n"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    expect_holds(outcome_of_body(CASES[i][0]), CASES[i][1]);
}

Test(script, errors_give_line_and_column) {
  static const char *const CASES[][2] = {
      {"for i in range(n): pass", "f.py:2:5: 'for' is outside the script subset"},
      {"return x ** 2", "f.py:2:14: '**' is outside"},
      {"return x, n", "f.py:2:13: a tuple is outside"},
      {"return torch.sin(x)", "f.py:2:18: 'sin' is outside"},
      {"return torch.add(x, x, alpha=2)", "f.py:2:28: a keyword argument"},
      {"return x[1:]", "f.py:2:15: slices"},
      {"return y", "f.py:2:12: 'y' is no parameter"},
      {"return x > 0", "f.py:2:12: a tensor can be compared only in a condition"},
      {"return (x", "f.py:2:12: this bracket is never closed"},
      {"return 99999999999999999999", "f.py:2:12: a number must be"},
      {"if n: y = x\n    return y", "f.py:3:12: 'y' is not assigned in every branch"},
      {"if n: return x\n    return n", "f.py:2:5: the result is Tensor in one branch and int in the other"},
      {"if n: return x", "f.py:1:5: f can reach its end without a return"},
      {"y = x[0]\n    y += 1\n    return x", "f.py:3:5: 'y' shares its memory"},
      {"y = x\n      return y", "f.py:3:7: this line's indentation"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    expect_holds(outcome_of_body(CASES[i][0]), CASES[i][1]);
}

Test(script, picks_the_function) {
  const char *two = "def a(x): return x\ndef b(y): return y\n", *subset = data_file("scripts/subset.py");
  expect_holds(outcome(two, "b"), "return y");
  expect_holds(outcome(two, NULL), "name the function to compile; the file has a, b");
  expect_holds(outcome(two, "c"), "no function is named 'c'");
  expect_holds(outcome(subset, NULL), "others: List[Tensor]");
  expect_holds(outcome(subset, "helper"), "f.py:8:12: a list literal");
}

Test(script, reads_files_as_people_save_them) {
  const char *wanted = outcome("def f(x):\n    return x + 1\n", NULL);
  const char *forms[] = {BYTE_ORDER_MARK "def f(x):\r\n\treturn x + 1",
                         "  def f(x):\n    return x + \\\n 1\n",
                         "```python\ndef f(\n  x,\n):  # it's one\n\n    return (x\n+ 1)\n```\n"};
  expect_holds(wanted, "torch.add(x, 1, 1)");
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    expect_text(outcome(forms[i], NULL), wanted);
}

Test(script, nesting_and_work_have_limits) {
  static const struct {
    const char *start, *repeated;
    int times;
  } CASES[] = {{"return ", "-", 50000},
               {"return x", " + x", 50000},
               {"if n: pass", "\n    elif n: pass", 5000},
               {"pass", "\n    if n: return x", 5000},
               {"pass", "\n    if n:\n        if x: return x", 40}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Buffer body = {0};
    buffer_add(&body, CASES[i].start);
    for (int j = 0; j < CASES[i].times; j++)
      buffer_add(&body, CASES[i].repeated);
    buffer_add(&body, "\n    return x");
    expect_holds(outcome_of_body(buffer_text(&body)), "the limit of");
    vec_free(&body);
  }
}
