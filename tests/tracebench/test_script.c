#include "tests/tracebench/bench.h"

#define SCRIPT "tracebench script --threads 1 "
#define BRANCH SCRIPT "$DATA/scripts/branch.py "

Test(script, takes_each_branch) {
  expect_text(OUTPUT(BRANCH "--run '[[3]], [10, 20]'"), "[14, 24]\n");
  expect_text(OUTPUT(BRANCH "--run '[[0.5]], [10, 20]'"), "[10, 20]\n");
  expect_text(OUTPUT(BRANCH "--run '[[[1.5]], [10, 20]]'"), "[11.5, 21.5]\n");
  expect_text(cell_of(OUTPUT(BRANCH "| tracecsv graph --by kind"), "prim::If", "nodes"), "2");
}

Test(script, tracing_freezes_one_branch_and_warns) {
  static const char *const CASES[][2] = {{"3", "kind aten::add aten::add\n"}, {"1.5", "kind aten::add\n"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_file("traced.txt", expect_code(run(BRANCH "--trace '[[%s]], [10, 20]'", CASES[i][0]), 0,
                                         "warning: a tensor's value was read while tracing"));
    expect_text(OUTPUT("tracecsv graph traced.txt --kind add,If --columns kind | xargs"), CASES[i][1]);
  }
  expect_holds(expect_code(run(BRANCH "--trace '[[0]], 1' --code"), 0, "frozen"), "Tensor:\n  return y\n");
  expect_text(run(SCRIPT "$DATA/scripts/pointwise.py --trace '1, 2'").err, "");
}

static const char *command_for(const char *expression) {
  write_file("f.py", text_of("def f(x, m, items: List[Tensor], n: int, r: float, yes: bool):\n  return %s\n",
                             expression));
  return SCRIPT "f.py --run '[1, -2], [[1, 2], [4, 8]], [3, [5, 6]], 7, 0.5, true'";
}

Test(script, every_op_gives_what_python_does) {
  static const char *const CASES[][2] = {{"x + m", "[[2, 0], [5, 6]]"},
                                         {"x - m", "[[0, -4], [-3, -10]]"},
                                         {"x * m", "[[1, -4], [4, -16]]"},
                                         {"x / m", "[[1, -1], [0.25, -0.25]]"},
                                         {"(x + n - r) * 2 / 4", "[3.75, 2.25]"},
                                         {"n - x + r * x", "[6.5, 8]"},
                                         {"r + 3 / x", "[3.5, -1]"},
                                         {"-x", "[-1, 2]"},
                                         {"torch.relu(x) + x.neg().relu()", "[1, 2]"},
                                         {"torch.tanh(x * 50)", "[1, -1]"},
                                         {"(x - x).sigmoid() + torch.exp(x * 0)", "[1.5, 1.5]"},
                                         {"x.add(1).sub(x).mul(n).div(2)", "[3.5, 3.5]"},
                                         {"x / 0", "[Infinity, -Infinity]"},
                                         {"x * 0 / 0", "[NaN, NaN]"},
                                         {"m[1] + m[-2][-1]", "[6, 10]"},
                                         {"items[0] * items[-1]", "[15, 18]"},
                                         {"items[n - 6][0].item() / 2", "2.5"},
                                         {"x * m[0][1].item()", "[2, -4]"},
                                         {"items", "[3, [5, 6]]"},
                                         {"n * n - n + -n", "35"},
                                         {"n / 2 - r * -r", "3.75"},
                                         {"9007199254740993 - n + 7 > 9007199254740992", "true"},
                                         {"n < 7 or n > 7 or n != 7.0", "false"},
                                         {"n <= 7 and n >= 7 and n == 7 and r < n and r > 0", "true"},
                                         {"not yes", "false"},
                                         {"yes == (not n < r)", "true"},
                                         {"m[0] if x[1] > 0 else m[1] if n else x", "[4, 8]"},
                                         {"n / 0 if not yes else r", "0.5"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const char *command = command_for(CASES[i][0]), *results = OUTPUT("%s; %s --optimized", command, command);
    cr_expect_str_eq(results, text_of("%s\n%s\n", CASES[i][1], CASES[i][1]), "%s gave\n%s", CASES[i][0],
                     results);
  }
}

Test(script, what_python_raises_is_an_error) {
  static const char *const CASES[][2] = {{"r / (n - 7)", "f.py:2:9: cannot run aten::div: division by zero"},
                                         {"n * 9223372036854775807", "does not fit in 64 bits"},
                                         {"items[2]", "the index is out of range"},
                                         {"items[-3]", "the index is out of range"},
                                         {"x[-3]", "there is no index -3 in [2]"},
                                         {"items[0][0]", "there is no axis 0"},
                                         {"x.item()", "needs a tensor of one element"},
                                         {"1 if x else 2", "needs a tensor of one element"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    REFUSES(CASES[i][1], "%s", command_for(CASES[i][0]));
    REFUSES(CASES[i][1], "%s --optimized", command_for(CASES[i][0]));
  }
  REFUSES("does not broadcast", SCRIPT "$DATA/scripts/pointwise.py --run '[1, 2], [1, 2, 3]'");
}

Test(script, bad_inputs_and_bad_code_are_refused) {
  REFUSES("takes 2 inputs", BRANCH "--run '[[1]]'");
  REFUSES("takes 2 inputs", BRANCH "--run '[[1]], [1,'");
  REFUSES("input 1 must be of type Tensor[]", BRANCH "--run '1, 1'");
  REFUSES("input 2 must be of type Tensor", BRANCH "--run '[1], [[1], [2, 3]]'");
  REFUSES("input 2 must be of type Tensor", BRANCH "--run '[1], []'");
  REFUSES("input 2 must be of type Tensor", BRANCH "--run '[1], [[[[[[[1]]]]]]]'");
  REFUSES("not both", BRANCH "--run 1 --trace 1");
  REFUSES("absent.py: ", SCRIPT "absent.py");
  write_file("f.py", "def loop(x):\n    for i in x:\n        pass\n"
                     "def same(items: List[Tensor]):\n    return items\n");
  REFUSES("f.py:2:5: 'for' is outside the script subset", SCRIPT "f.py --function loop");
  REFUSES("can be scripted, but not traced", SCRIPT "f.py --function same --trace '[1]'");
}
