// Replays of CUDA and HIP graphs, joined to their captures.
#include "tests/support/grid.h"
#include "tests/support/job.h"

#define GEMM "ampere_sgemm_128x64_nn"
#define RELU "vectorized_elementwise_kernel"

// A product and an activation in a module, then a kernel with no op. ROCm's launches name their kernels.
static void add_capture(double start, const char *module, int rows, bool names_kernels) {
  const char *kernels[] = {GEMM, RELU, "triton_"};
  add_span("cuda_runtime", "cudaStreamBeginCapture", 1, start, 1, "");
  add_span("python_function", text_of("nn.Module: %s", module), 1, start + 5, 50, "");
  add_span("cpu_op", "aten::mm", 1, start + 10, 10,
           text_of("\"Input Dims\": [[%d, 8], [8, 4]], \"Input type\": [\"float\", \"float\"]", rows));
  add_span("cpu_op", "aten::relu", 1, start + 30, 10, "");
  for (int i = 0; i < 3; i++)
    add_span("cuda_runtime", "cudaLaunchKernel", 1, start + 12 + 20 * i + 10 * (i == 2), 1,
             text_of("\"correlation\": %d%s", (int)start + i + 1000,
                     names_kernels ? text_of(", \"kernel\": \"%s\"", kernels[i]) : ""));
  add_span("cuda_runtime", "cudaStreamEndCapture", 1, start + 90, 1, "");
}

static void add_replay(double start, const char *first_kernel, int kernel_count, int second_stream) {
  const char *kernels[] = {first_kernel, RELU, "triton_"}, *id = text_of("\"correlation\": %d", (int)start);
  add_span("cuda_runtime", "cudaGraphLaunch", 1, start, 20, id);
  for (int i = 0; i < kernel_count; i++)
    add_span("kernel", kernels[i], i == 1 ? second_stream : 7, start + 30 + 100 * i, 80 >> i, id);
}

static void write_capture(const char *file, bool names_kernels) {
  begin_trace("");
  add_capture(100, "MLP_0", 16, names_kernels);
  end_trace(file);
}

static void write_replays(const char *file, const char *first_kernel, int kernel_count, int second_stream) {
  begin_trace("");
  add_replay(10000, first_kernel, kernel_count, second_stream);
  add_replay(20000, first_kernel, kernel_count, second_stream);
  end_trace(file);
}

static const char JOINED[] =
    "op,calls,device_total_us\naten::mm,2,160.000\naten::relu,2,80.000\n(captured launch),2,40.000\n";
#define KERNELS "tracecsv kernels --columns op,calls,device_total_us "

Test(graphs, replayed_kernels_get_the_op_shapes_and_module_of_their_capture) {
  write_capture("c.json", false);
  write_replays("r.json", GEMM, 3, 7);
  expect_text(OUTPUT(KERNELS "r.json --capture c.json"), JOINED);
  const char *csv = OUTPUT("tracecsv r.json --capture c.json --by module,shape");
  expect_text(cell_of(csv, GEMM, "module"), "MLP_0");
  expect_text(cell_of(csv, "aten::mm", "input_shapes"), "[[16, 8], [8, 4]]");
  expect_text(cell_of(csv, "aten::mm", "cpu_total_us"), "0.000");
  expect_text(cell_of(csv, "cudaGraphLaunch", "self_cpu_us"), "40.000");
  expect_text(cell_of(OUTPUT("tracecsv roofline r.json --capture c.json"), "aten::mm", "flops"), "2048");
  expect_text(OUTPUT("tracecsv steps r.json --capture c.json --columns launches"), "launches\n2\n");
  expect_text(OUTPUT("tracecsv r.json --capture c.json --within MLP --kind kernel --columns calls"),
              "calls\n2\n2\n");
  expect_text(OUTPUT("tracecsv cut r.json --capture c.json | tracecsv"), OUTPUT("tracecsv r.json"));
  REFUSES("holds no capture", "tracecsv r.json --capture r.json");
}

Test(graphs, a_capture_in_the_same_trace_or_folder_is_used_by_itself) {
  begin_trace("");
  add_capture(100, "MLP_0", 16, false);
  add_replay(10000, GEMM, 3, 7);
  add_replay(20000, GEMM, 3, 7);
  end_trace("both.json");
  expect_text(OUTPUT(KERNELS "both.json"), JOINED);
  expect_text(run("tracecsv -q both.json").err, ""); // a captured launch has lost no kernel
  const char *places[] = {"graph_capture.json", "capture_traces/bs16.json", "start-up.json"};
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    OUTPUT("rm -rf log; mkdir -p log/capture_traces");
    write_replays("log/rank0.json", GEMM, 3, 7);
    write_capture(text_of("log/%s", places[i]), false);
    expect_text(OUTPUT(KERNELS "log"), JOINED);
  }
}

Test(graphs, a_capture_that_does_not_fit_warns_and_joins_nothing) {
  const struct {
    bool names_kernels;
    const char *first_kernel;
    int kernel_count, second_stream;
  } misfits[] = {{false, GEMM, 2, 7}, {false, RELU, 3, 7}, {false, GEMM, 3, 8}, {true, "other_gemm", 3, 7}};
  for (size_t i = 0; i < COUNT_OF(misfits); i++) {
    write_capture("c.json", misfits[i].names_kernels);
    write_replays("r.json", misfits[i].first_kernel, misfits[i].kernel_count, misfits[i].second_stream);
    expect_text(expect_code(run(KERNELS "r.json --capture c.json"), 0, "no capture matches"),
                OUTPUT(KERNELS "r.json"));
  }
}

Test(graphs, names_confirm_a_capture_with_a_spare_launch) {
  write_capture("c.json", true);
  write_replays("r.json", GEMM, 2, 8);
  expect_text(OUTPUT(KERNELS "r.json --capture c.json"),
              "op,calls,device_total_us\naten::mm,2,160.000\naten::relu,2,80.000\n");
}

Test(graphs, pieces_pair_in_order_and_shapes_that_differ_are_blank) {
  begin_trace("");
  for (int i = 0; i < 4; i++)
    add_capture(100 + 200 * i, i % 2 ? "MLP_1" : "MLP_0", i < 2 ? 16 : 32, false);
  end_trace("c.json");
  begin_trace("");
  for (int i = 1; i <= 3; i++)
    add_replay(10000 * i, GEMM, 3, 7);
  end_trace("r.json");
  expect_text(expect_code(run("tracecsv r.json --capture c.json --by module,shape --match aten::mm --columns "
                              "module,input_shapes,calls"),
                          0, "shapes in which they differ"),
              "module,input_shapes,calls\nMLP_0,[],2\nMLP_1,[],1\n");
}

Test(graphs, a_captured_backward_pass_is_no_python_frame) {
  begin_trace("");
  add_span("cuda_runtime", "cudaStreamBeginCapture", 1, 100, 1, "");
  add_span("cpu_op", "autograd::engine::evaluate_function: ReluBackward0", 1, 110, 20, "");
  add_span("cuda_runtime", "cudaLaunchKernel", 1, 115, 1, "\"correlation\": 1");
  add_span("cuda_runtime", "cudaStreamEndCapture", 1, 190, 1, "");
  add_replay(10000, RELU, 1, 7);
  end_trace("t.json");
  expect_holds(OUTPUT(KERNELS "t.json"), "ReluBackward0,1,80.000");
  REFUSES("no Python frames", "tracecsv stacks t.json --by stack");
}
