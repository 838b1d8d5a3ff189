#include "analyzers/cost/op_cost.h"
#include "analyzers/cost/peaks.h"
#include "tests/support/grid.h"
#include "tests/support/job.h"

#include <math.h>

// A list with ' for ", which is easier on the eye.
static const char *json(const char *text) {
  char *copy = keep(text_copy(text));
  for (char *quote = copy; (quote = strchr(quote, '\''));)
    *quote = '"';
  return copy;
}

typedef struct {
  const char *name, *shapes, *types, *values;
  double flops, bytes; // NaN for unknown, and -1 for unchecked
} Case;

static void expect_costs(const Case *cases, size_t count) {
  for (const Case *c = cases; c < cases + count; c++) {
    char dtype[DTYPE_SIZE];
    OpCost cost = op_cost((OpCall){c->name, c->shapes, json(c->types), json(c->values)}, dtype);
    cr_expect(isnan(c->flops) ? isnan(cost.flops) : cost.flops == c->flops, "%s %s: %.0f FLOPs", c->name,
              c->shapes, cost.flops);
    cr_expect(!(c->bytes >= 0) || cost.bytes == c->bytes, "%s %s: %.0f bytes", c->name, c->shapes,
              cost.bytes);
  }
}

Test(costs, an_out_tensor_is_written_and_not_read) {
  const Case cases[] = {
      {"aten::mm", "[[10,20],[20,5],[10,5]]", "['float','float','float']", "[]", 2000, 4 * (200 + 100 + 50)},
      {"aten::mm", "[[10,20],[20,5],[0]]", "['float','float','float']", "[]", 2000, 4 * (200 + 100 + 50)},
      {"aten::addmm", "[[5],[10,20],[20,5],[],[],[10,5]]",
       "['float','float','float','Scalar','Scalar','float']", "[]", 2000, 4 * 355},
      {"aten::add", "[[100],[100],[],[100]]", "['float','float','Scalar','Half']", "[]", 100,
       400 + 400 + 200},
      {"aten::neg", "[[100],[100]]", "['float','float']", "[]", 100, 800}};
  expect_costs(cases, COUNT_OF(cases));
}

Test(costs, an_output_has_its_own_dtype) {
  const Case cases[] = {
      {"aten::mul", "[[100],[100]]", "['c10::Half','float']", "[]", 100, 200 + 400 + 400},
      {"aten::mul_", "[[100],[100]]", "['c10::Half','float']", "[]", 100, 200 + 400 + 200},
      {"aten::neg", "[[100]]", "['c10::complex<c10::Half>']", "[]", 100, 800},
      {"aten::_int_mm", "[[10,20],[20,5]]", "['signed char','signed char']", "[]", 2000, 300 + 4 * 50},
      {"aten::_scaled_mm", "[[10,20],[20,5],[],[],[],[],[],[]]",
       "['c10::Float8_e4m3fn','c10::Float8_e4m3fn']", "['','','','','','','15']", 2000, 300 + 2 * 50},
      {"aten::_scaled_mm", "[[10,20],[20,5],[],[],[],[],[],[]]",
       "['c10::Float4_e2m1fn_x2','c10::Float4_e2m1fn_x2']", "['','','','','','','6']", 4000, 300 + 4 * 50}};
  expect_costs(cases, COUNT_OF(cases));
}

Test(costs, an_expanded_input_is_read_at_its_stored_size) {
  char dtype[DTYPE_SIZE];
  OpCall call = {"aten::mul", "[[10,20],[10,20]]", json("['float','float']"), NULL};
  cr_expect_eq(op_cost_with_strides(call, "[[20,1],[0,1]]", dtype).bytes, 4 * (200 + 20 + 200));
}

Test(costs, products_of_every_kind) {
  const char *linear = "['float','float','float','','Scalar']";
  const Case cases[] = {{"aten::_grouped_mm", "[[64,8],[4,8,16],[4],[],[]]", "['Half','Half','int']", "[]",
                         16384, 2 * (512 + 512 + 1024) + 16},
                        {"aten::_grouped_mm", "[[8,64],[64,16],[4],[],[]]", "['Half','Half','int']", "[]",
                         16384, 2 * (512 + 1024 + 512) + 16},
                        {"aten::_grouped_mm", "[[4,16,8],[8,64],[4],[],[]]", "['Half','Half','int']", "[]",
                         16384, 2 * (512 + 512 + 1024) + 16},
                        {"aten::addbmm", "[[2,5],[3,2,4],[3,4,5],[],[]]", "['float','float','float']", "[]",
                         240, 4 * (10 + 24 + 60 + 10)},
                        {"fused::linear_backward", "[[8,3],[8,5],[3,5],[],[]]", linear,
                         "['','','','','False']", 240, 4 * (79 + 18)},
                        {"fused::linear_backward", "[[8,3],[8,5],[3,5],[],[]]", linear,
                         "['','','','','True']", 480, 4 * (79 + 58)},
                        {"aten::convolution", "[[1,4,5,5],[4,3,3,3],[],[],[],[],[],[],[]]",
                         "['float','float']", "['','','','[2, 2]','[1, 1]','[1, 1]','True','[1, 1]','2']",
                         2 * 100 * 27, 4 * (100 + 108 + 6 * 10 * 10)}};
  expect_costs(cases, COUNT_OF(cases));
}

// There are 6 heads in all, with 8 features. A pair of a query and a key costs 32 FLOPs.
Test(costs, attention_counts_the_pairs_that_its_mask_leaves) {
  const char *efficient = "aten::_scaled_dot_product_efficient_attention",
             *flash = "flash_attn::_flash_attn_forward";
  const char *by_head = "[[2,3,10,8],[2,3,20,8],[2,3,20,8]]", *square = "[[2,10,3,8],[2,10,1,8],[2,10,1,8]]";
  const Case cases[] = {
      {efficient, by_head, "[]", "['','','','','','','False']", 6 * 32 * 200, -1},
      {efficient, by_head, "[]", "['','','','','','','True']", 6 * 32 * 50, -1},
      {efficient, by_head, "[]", "[]", NAN, -1},
      {flash, "[[2,10,3,8],[2,20,3,8],[2,20,3,8]]", "[]", "['','','','','','True','-1']", 6 * 32 * 150, -1},
      {flash, square, "[]", "['','','','','','True','3']", 6 * 32 * (50 - 18), -1},
      {flash, "[[20,3,8],[20,3,8],[20,3,8]]", "[]", "['','','','','','True','-1']", NAN, -1},
      {"aten::_flash_attention_backward", "[[2,10,3,8],[2,10,3,8],[2,10,3,8],[2,10,3,8]]", "[]",
       "['','','','','','','','','','','','False']", 6 * 80 * 100, -1}};
  expect_costs(cases, COUNT_OF(cases));
}

Test(costs, a_gpu_is_known_by_its_whole_name) {
  const char *names[][2] = {{"NVIDIA H100 80GB HBM3", "H100 SXM"},
                            {"NVIDIA H100 PCIe", "H100 PCIe"},
                            {"NVIDIA GH200 480GB", "GH200"},
                            {"NVIDIA H200", "H200"},
                            {"NVIDIA A100-SXM4-80GB", "A100 80GB SXM"},
                            {"NVIDIA A100 80GB PCIe", "A100 80GB PCIe"},
                            {"NVIDIA A100-PCIE-40GB", "A100 40GB"},
                            {"AMD Instinct MI300X VF", "MI300X"},
                            {"NVIDIA L4", "L4"},
                            {"Tesla V100-SXM2-32GB", "V100 SXM"},
                            {"NVIDIA GB200", "GB200"},
                            {"NVIDIA H20", NULL},
                            {"NVIDIA L40", NULL},
                            {"NVIDIA A10G", NULL},
                            {"NVIDIA RTX A1000", NULL},
                            {"NVIDIA A100-SXM4-80GB MIG 1g.10gb", NULL}};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    cr_expect(compare_text(peaks_of(names[i][0], 0, 0).gpu, names[i][1]) == 0, "%s", names[i][0]);
}

#define HALVES "['Half','Half','Half','Half','Half','Half']"

// Two heads of 8 features cost 64 FLOPs a pair, forward.
Test(costs, flash_attention_3_and_packed_sequences_of_known_length) {
#define DENSE "[3,10,2,8],[3,10,2,8],[3,10,2,8]"
#define PACKED "[30,2,8],[30,2,8],[30,2,8]"
#define FORWARD_3(longest, mask) \
  "['','','','','','','','','','','',''," longest ",'','','','','','','','','','0.3'," mask "]"
  const Case cases[] = {
      {"flash_attn_3::fwd", "[" DENSE "]", HALVES, FORWARD_3("'',''", "'False','-1','-1','0'"), 3 * 100 * 64,
       4 * 480 * 2},
      {"flash_attn_3::fwd", "[" DENSE "]", HALVES, FORWARD_3("'',''", "'True','5','0','0'"),
       3 * (50 - 8) * 64, -1},
      {"flash_attn_3::fwd", "[" DENSE "]", HALVES, FORWARD_3("'',''", "'False','-1','2','0'"), NAN, -1},
      {"flash_attn_3::fwd", "[" DENSE "]", HALVES, FORWARD_3("'',''", "'True','-1','-1','4'"), NAN, -1},
      {"flash_attn_3::fwd", "[" DENSE ",[],[],[],[],[],[],[],[],[3]]", HALVES, FORWARD_3("'',''", "'False'"),
       NAN, -1},
      {"flash_attn_3::fwd", "[" PACKED ",[],[],[],[],[4],[4]]", HALVES, FORWARD_3("'10','10'", "'True'"),
       3 * 50 * 64, -1},
      {"flash_attn_3::fwd", "[" PACKED ",[],[],[],[],[4],[4]]", HALVES, FORWARD_3("'12','12'", "'True'"), NAN,
       -1},
      {"flash_attn_3::bwd", "[[3,10,2,8]," DENSE "]", HALVES,
       "['','','','','','','','','','','','','','','','0.3','True','-1','-1']", 2.5 * 3 * 50 * 64, -1},
      {"flash_attn::_flash_attn_varlen_forward", "[" PACKED ",[2],[2]]", HALVES,
       "['','','','','','64','64','0.','0.3','False']", 900 * 64, -1},
      {"flash_attn::_flash_attn_varlen_backward", "[[30,2,8]," PACKED ",[],[],[],[],[],[4],[4]]", HALVES,
       "['','','','','','','','','','','','10','10','0.','0.3','False']", 2.5 * 300 * 64, -1},
      {"aten::_flash_attention_forward", "[" PACKED ",[4],[4]]", HALVES,
       "['','','','','','10','10','0.','False']", 300 * 64, -1}};
  expect_costs(cases, COUNT_OF(cases));
}

// The weights are those that nn.LSTM(6, 8, 2, bidirectional=True, proj_size=4) and nn.GRU(6, 8, 2) have.
Test(costs, an_rnn_meets_each_weight_at_each_position) {
  const double lstm = 1536, gru = 720, positions = 15;
  const Case cases[] = {
      {"aten::_cudnn_rnn", "[[5,3,6]]", HALVES,
       "['','','5','','','','2','8','4','2','False','0.','True','True']", 2 * positions * lstm,
       2 * (90 + 15 * 8 + lstm)},
      {"aten::_cudnn_rnn_backward", "[[15,6]]", HALVES,
       "['','','4','','','','','','','','3','8','0','2','False','0.','True','False','','','','[True, False, "
       "False, True]']",
       4 * positions * gru, -1},
      {"aten::miopen_rnn", "[[5,3,6]]", HALVES, "['','','4','','','3','8','2','False','0.','True','False']",
       2 * positions * gru, -1},
      {"aten::miopen_rnn_backward", "[[5,3,6]]", HALVES,
       "['','','4','','','','','','','','3','8','2','False','0.','True','False','','','','[True, False, "
       "False, False]']",
       2 * positions * gru, -1},
      {"aten::_cudnn_rnn", "[[5,3,6]]", HALVES, "[]", NAN, -1},
      {"aten::mkldnn_rnn_layer_backward", "[[5,3,6],[32,6],[32,8]]", HALVES, "[]", 4 * positions * 448, -1}};
  expect_costs(cases, COUNT_OF(cases));
}
