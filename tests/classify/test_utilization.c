#include "tests/support/grid.h"
#include "tests/support/job.h"

static const char H100[] = "\"deviceProperties\": [{\"id\": 0, \"name\": \"NVIDIA H100 80GB HBM3\"}],";

// 2 x 10^12 FLOPs.
static void add_product(const char *dtype, const char *kernel, double duration) {
  add_op("aten::mm",
         text_of("\"Input Dims\": [[10000, 10000], [10000, 10000]], \"Input type\": [\"%s\", \"%s\"]", dtype,
                 dtype),
         kernel, duration);
}

Test(utilization, the_roof_is_that_of_the_dtype_and_the_kernel) {
  begin_trace(H100);
  add_product("c10::BFloat16", "nvjet", 4000);
  add_product("c10::Float8_e4m3fn", "nvjet", 2000);
  add_product("float", "sm90_xmma_gemm_f32f32_tf32f32", 40000);
  add_product("float", "ampere_sgemm", 50000);
  add_product("double", "dgemm", 60000);
  end_trace("t.json");
  expect_text(
      OUTPUT("tracecsv roofline t.json --columns dtype,roof_pct,bound"),
      "dtype,roof_pct,bound\ndouble,,\nfloat,59.70,compute\nfloat,10.11,compute\nBFloat16,50.56,compute\n"
      "Float8_e4m3fn,50.53,compute\n");
  expect_text(cell_of(OUTPUT("tracecsv roofline t.json --peak-tflops 1000 --columns dtype,roof_pct"),
                      "BFloat16", "roof_pct"),
              "50.00");
}

Test(utilization, work_with_no_op_has_a_row_and_a_note) {
  begin_trace(H100);
  add_product("c10::BFloat16", "nvjet", 1000);
  add_kernel("replayed", 5000, 7, 5010, 3000, "");
  add_kernel("ncclDevKernel_AllReduce", 5002, 20, 5010, 3000, "");
  end_trace("t.json");
  const char *csv = expect_code(run("tracecsv roofline t.json"), 0, "75.0% of the device time");
  expect_text(cell_of(csv, "(unattributed)", "time_us"), "3000.000");
}

// The first step takes 1011 + 2022 us at the peaks. The second mostly replays a graph.
Test(utilization, a_step_has_the_flops_and_mfu_of_its_formulas) {
  begin_trace(H100);
  add_span("user_annotation", "ProfilerStep#1", 1, 0, 20000, "");
  add_product("c10::Float8_e4m3fn", "nvjet", 2000);
  add_product("c10::BFloat16", "nvjet", 4000);
  add_span("user_annotation", "ProfilerStep#2", 1, 20000, 50000, "");
  add_product("c10::BFloat16", "nvjet", 4000);
  add_kernel("replayed", 25000, 7, 25010, 40000, "");
  end_trace("t.json");
  expect_text(
      expect_code(run("tracecsv steps t.json --columns step,flops,mfu_pct"), 0, "80.0% of the device time"),
      "step,flops,mfu_pct\n1,4000000000000,15.16\n2,,\n");
  expect_text(OUTPUT("tracecsv steps t.json --steps 1 --peak-tflops 400 --columns mfu_pct"),
              "mfu_pct\n50.00\n");
  expect_text(OUTPUT("tracecsv steps t.json --steps 1 --by type --columns flops,mfu_pct"),
              "flops,mfu_pct\n4000000000000,15.16\n");
}

Test(utilization, an_unknown_gpu_has_flops_but_no_mfu) {
  begin_trace("");
  add_span("user_annotation", "ProfilerStep#1", 1, 0, 20000, "");
  add_product("c10::BFloat16", "nvjet", 4000);
  end_trace("t.json");
  expect_text(expect_code(run("tracecsv steps t.json --columns flops,mfu_pct"), 0, "--peak-tflops"),
              "flops,mfu_pct\n2000000000000,\n");
}

// Without its strides and padding, a convolution has no formula.
Test(utilization, a_step_whose_products_are_unknown_has_no_flops) {
  begin_trace(H100);
  add_span("user_annotation", "ProfilerStep#1", 1, 0, 20000, "");
  add_op("aten::relu", "\"Input Dims\": [[1000]], \"Input type\": [\"float\"]", "elementwise_kernel", 4000);
  add_op("aten::cudnn_convolution", "", "volta_scudnn_128x64", 4000);
  end_trace("t.json");
  expect_text(expect_code(run("tracecsv steps t.json --columns step,flops"), 0, "cover too little"),
              "step,flops\n1,\n");
}
