#include "tests/tracebench/bench.h"

static int64_t total_of(const char *model, const char *options, const char *column) {
  Result result = run(GRAPH "%s %s | tracecsv graph --by kind", model, options);
  expect_text(result.err, "");
  Grid kinds = grid_of(result.out);
  return grid_sum(&kinds, column) / 1000;
}

Test(graphs, prints_modules_or_code) {
  expect_text(OUTPUT(GRAPH "simplenet --modules"), "SimpleNet(\n"
                                                   "  (fc1): Linear(weight=[50, 10], bias=[50])\n"
                                                   "  (fc2): Linear(weight=[20, 50], bias=[20])\n"
                                                   "  (fc3): Linear(weight=[1, 20], bias=[1])\n"
                                                   ")\n");
  expect_holds(OUTPUT(GRAPH TRANSFORMER " --modules"),
               "\n    (out_proj): Linear(weight=[16, 16], bias=[16])\n");
  expect_holds(OUTPUT(GRAPH "simplenet --code"), "def forward(self: SimpleNet,");
  expect_text(OUTPUT(GRAPH "simplenet --code | grep -o 'torch\\.[a-z]*' | xargs"),
              "torch.linear torch.relu torch.linear torch.relu torch.linear\n");
}

Test(graphs, nodes_have_shapes_scopes_and_sources) {
  Grid convolutions = grid_of(OUTPUT(GRAPH LENET " | tracecsv graph --kind conv2d"));
  cr_assert(convolutions.rows == 2);
  expect_text(grid_cell(&convolutions, 1, "types"), "Float(4, 16, 10, 10)");
  expect_text(grid_cell(&convolutions, 1, "scope"), "__module.conv2");
  cr_expect(starts_with(grid_cell(&convolutions, 1, "source"), "workloads/"));
}

Test(graphs, parameters_and_flops_add_up) {
  cr_expect(total_of(LENET, "", "parameters") == 61706);
  cr_expect(total_of(SIMPLENET, "", "flops") == 50 * (2 * (10 * 50 + 50 * 20 + 20) + 50 + 20));
  const char *plain = OUTPUT(GRAPH TRANSFORMER " --variant before | tracecsv graph --by kind"),
             *fused = OUTPUT(GRAPH TRANSFORMER " --variant after | tracecsv graph --by kind"),
             *two_products = text_of("%d", 2 * (2 * 2 * 64 * 64 * 16));
  expect_text(cell_of(plain, "aten::matmul", "flops"), two_products);
  expect_text(cell_of(fused, "aten::scaled_dot_product_attention", "flops"), two_products);
}

Test(graphs, fused_nodes_cost_what_their_parts_do) {
  // Optimized, LeNet rectifies after it pools, and so a quarter of the values.
  const int64_t SAVED_IN_LENET = 4 * (6 * 28 * 28 + 16 * 10 * 10) * 3 / 4;
  for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
    cr_expect(total_of(MODELS[i], "--optimized", "parameters") == total_of(MODELS[i], "", "parameters"));
    cr_expect(total_of(MODELS[i], "", "flops") - total_of(MODELS[i], "--optimized", "flops") ==
                  (starts_with(MODELS[i], "lenet") ? SAVED_IN_LENET : 0),
              "%s", MODELS[i]);
  }
  const char *kinds =
      OUTPUT("tracebench script $DATA/scripts/pointwise.py --optimized --trace '[1, 2, 3], 4' | "
             "tracecsv graph --by kind");
  expect_text(cell_of(kinds, "fused::pointwise", "flops"), "18");
}

Test(graphs, diff_shows_what_the_optimizer_did) {
  const char *kinds = OUTPUT("tracecsv diff <(" GRAPH TRANSFORMER ") <(" GRAPH TRANSFORMER " --optimized)");
  expect_text(cell_of(kinds, "aten::dropout", "status"), "removed");
  expect_text(cell_of(kinds, "aten::layer_norm", "status"), "removed");
  expect_text(cell_of(kinds, "fused::add_layer_norm", "status"), "added");
  expect_text(cell_of(kinds, "fused::linear_relu", "status"), "added");
}

// tests/outside/onnx.sh runs the exports.
Test(graphs, the_onnx_export_holds_every_weight) {
  for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
    const char *bytes =
        OUTPUT(GRAPH "%s --onnx m.onnx && grep -aq fc2.weight m.onnx && wc -c < m.onnx", MODELS[i]);
    cr_expect(strtol(bytes, NULL, 10) > 4 * total_of(MODELS[i], "", "parameters"));
  }
  REFUSES("absent/m.onnx: cannot write", GRAPH "simplenet --onnx absent/m.onnx");
}
