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

#define MODULE SCRIPT "$DATA/scripts/module.py "
#define TRAINED MODULE "--function Net --weights $DATA/pytorch/module.safetensors "
#define ROUNDED " | tr -d '[],' | xargs printf '%%.5f '"

// make_fixtures.py prints these figures.
Test(script, a_module_gives_what_pytorch_does) {
  for (int is_optimized = 0; is_optimized < 2; is_optimized++) {
    const char *options = is_optimized ? "--optimized" : "";
    expect_text(OUTPUT(TRAINED "--run '[1, -2, 3, 0.5], true' %s" ROUNDED, options),
                "-0.33053 -0.41583 -0.12541 ");
    expect_text(OUTPUT(TRAINED "--run '[1, -2, 3, 0.5], false' %s" ROUNDED, options),
                "-0.32484 -0.40780 -0.14061 ");
  }
  expect_code(run(MODULE "--function Net --run '[1, 2, 3, 4], true'"), 0, "the weights are random");
  REFUSES("needs the weight 'first.mlp.0.weight' as Float(8, 4)",
          MODULE "--function Net --run '[1, 2, 3, 4], true' --weights $DATA/pytorch/lenet.safetensors");
}

Test(script, a_convolutional_module_gives_what_pytorch_does) {
  expect_text(OUTPUT(MODULE "--function Convolutional --weights $DATA/pytorch/convolutional.safetensors "
                            "--run '[[[[1, -2], [3, 0.5]]]]'" ROUNDED),
              "-0.26338 -0.02903 ");
}

Test(script, a_module_keeps_its_scopes_and_weights) {
  const char *scopes = OUTPUT(MODULE "--function Net | tracecsv graph --by scope");
  expect_text(cell_of(scopes, "__module.second/__module.second.mlp/__module.second.mlp.0", "parameters"),
              "80");
  expect_text(cell_of(scopes, "__module.head", "parameters"), "15");
  const char *traced = OUTPUT(TRAINED "--trace '[[1, 2, 3, 4]], false' | tracecsv graph --by kind");
  expect_text(cell_of(traced, "aten::linear", "parameters"), "87");
}

Test(script, prints_schemas) {
  expect_text(OUTPUT(BRANCH "--schemas"),
              "branch(Tensor[] flags, Tensor y) -> Tensor\n"
              "aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor\n");
  expect_holds(OUTPUT(MODULE "--function Net.features --schemas"),
               "features(__torch__.Net self, Tensor x, bool is_deep) -> Tensor\naten::linear(");
  expect_text(OUTPUT(GRAPH "simplenet --schemas"),
              "forward(__torch__.SimpleNet self, Tensor x) -> Tensor\n"
              "aten::linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor\naten::relu(Tensor "
              "self) -> Tensor\n");
}

static void write_module(const char *initializer, const char *forward) {
  write_file("m.py", text_of("N = 2\nclass M(nn.Module):\n  def __init__(self, size, scale=N * 3):\n    %s\n"
                             "  def twice(self, x):\n    x += x\n    return x\n"
                             "  def forward(self, x):\n    %s\n",
                             initializer, forward));
}

Test(script, the_only_module_is_taken_and_reads_its_numbers) {
  write_module("self.a: int = -scale + 1\n    self.b = self.a / 2", "return x * self.a + self.b");
  expect_text(OUTPUT(SCRIPT "m.py --run '[1, 2]'"), "[-7.5, -12.5]\n");
}

Test(script, a_module_outside_the_subset_is_refused) {
  static const char *const CASES[][3] = {
      {"pass", "return self.f(x)",
       "m.py:9:17: 'f' is no method of M, and no attribute that its __init__ sets"},
      {"self.f = nn.GELU()", "return self.f(x)", "m.py:4:17: 'GELU' is no class of this file"},
      {"self.f = nn.Linear(size, 2)", "return self.f(x)", "'size' has no value here"},
      {"self.f = nn.Linear(2)", "return self.f(x)", "out_features must be an int"},
      {"self.f = nn.Linear(2, 4 // 2)", "return self.f(x)", "'//' is outside the script subset"},
      {"self.f = nn.Linear(2, 2).half()", "return self.f(x)", "which makes a module as in"},
      {"self.f = nn.Linear(2, 2)", "return self.f(x, x)", "this call needs 1 argument"},
      {"self.f = nn.Linear(2, 2)", "return self.f(1)", "argument 1 is int, but its parameter is Tensor"},
      {"self.f = nn.Linear(2, 2)", "return x * self.f.weight", "'weight' is no method of Linear"},
      {"self.f = nn.Conv2d(2, 2, 3, groups=2)", "return self.f(x)", "this value of groups is outside"},
      {"self.f = nn.MaxPool2d(3, 2)", "return self.f(x)", "this value of stride is outside"},
      {"pass", "y = x.flatten(1)\n    y += 1\n    return x", "'y' shares its memory"},
      {"pass", "y = torch.flatten(x)\n    y += 1\n    return x", "'y' shares its memory"},
      {"self.f = nn.ReLU(True)", "return self.f(x)", "inplace=True"},
      {"self.f = nn.Sequential(*parts)", "return self.f(x)", "which makes a module as in"},
      {"self.f = nn.Sequential()\n    self.f.append(nn.Tanh())", "return self.f(x)", "to be set once"},
      {"if size:\n      self.f = nn.Tanh()", "return self.f(x)", "in no branch or loop"},
      {"self.a = 1\n    self.a += 1", "return x * self.a", "to be set once"},
      {"self.a = self.a", "return x * self.a", "depends on itself"},
      {"self.a = 1, 2", "return x * self.a", "a tuple"},
      {"self.f = M(1)", "return self.f(x)", "recursion"},
      {"pass", "return self.forward(x)", "recursion"},
      {"pass", "return self.twice(x) + x", "'x' shares its memory"},
      {"self.f = nn.Identity()", "y = self.f(x)\n    y += 1\n    return x", "'y' shares its memory"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_module(CASES[i][0], CASES[i][1]);
    REFUSES(CASES[i][2], SCRIPT "m.py");
  }
}

Test(script, calls_that_multiply_meet_a_limit) {
  OUTPUT("{ echo 'def f0(x): return x + 1'; for i in {1..40}; do echo \"def f$i(x): return f$((i - 1))(f$((i "
         "- 1))(x))\"; done; } > f.py");
  expect_text(OUTPUT(SCRIPT "f.py --function f5 --run 0"), "32\n");
  REFUSES("past the limit", SCRIPT "f.py --function f40");
}
