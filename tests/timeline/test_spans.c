// Spans that cross, are stamped askew, or name modules.
#include "tests/support/grid.h"
#include "tests/support/job.h"

static void write_crossing_requests(void) {
  begin_trace("");
  for (int i = 0; i < 3; i++) {
    add_span("user_annotation", text_of("request %c", 'A' + i), 1, 80 * i + 1, 100, "");
    add_kernel("gemm", 80 * i + 40, 7, 300 + 50 * i, 10 * (i + 1), "");
  }
  end_trace("t.json");
}

Test(spans, those_that_cross_are_neithers_child) {
  write_crossing_requests();
  expect_text(
      OUTPUT("tracecsv t.json --kind annotation --columns name,self_cpu_us,cpu_total_us,device_total_us"),
      "name,self_cpu_us,cpu_total_us,device_total_us\nrequest C,99.000,100.000,30.000\n"
      "request B,79.000,100.000,20.000\nrequest A,79.000,100.000,10.000\n");
  expect_text(OUTPUT("tracecsv stacks t.json --columns stack"), "stack\nrequest C\nrequest B\nrequest A\n");
  expect_text(cell_of(OUTPUT("tracecsv t.json --within 'request A'"), "gemm", "calls"), "1");
}

Test(spans, overlapping_ones_of_one_name_are_separate_calls) {
  begin_trace("");
  for (int i = 0; i < 3; i++)
    add_span("user_annotation", "gloo:send", 1, 200 * i + 1, 400, "");
  end_trace("t.json");
  expect_text(OUTPUT("tracecsv t.json --columns calls,self_cpu_us,cpu_total_us"),
              "calls,self_cpu_us,cpu_total_us\n3,800.000,1200.000\n");
}

Test(spans, a_step_holds_the_work_under_a_range_that_outlasts_it) {
  begin_trace("");
  for (int i = 0; i < 2; i++) {
    add_span("user_annotation", text_of("ProfilerStep#%d", i), 1, 1000 * i + 1, 1000, "");
    add_span("user_annotation", "batch", 1, 1000 * i + 500, 900, "");
    add_span("cpu_op", "aten::mm", 1, 1000 * i + 600, 100, "");
    add_kernel("gemm", 1000 * i + 610, 7, 1000 * i + 620, 70, "");
  }
  end_trace("t.json");
  const char *csv = OUTPUT("tracecsv t.json");
  expect_text(cell_of(csv, "ProfilerStep*", "calls"), "2");
  expect_text(cell_of(csv, "ProfilerStep*", "device_total_us"), "140.000");
  expect_text(cell_of(csv, "batch", "device_total_us"), "140.000");
}

Test(spans, a_launch_stamped_just_before_its_op_is_still_its_own) {
  begin_trace("");
  add_span("user_annotation", "outer", 1, 1, 100, "");
  add_span("cpu_op", "aten::mm", 1, 10.3, 20, "");
  add_kernel("gemm", 10, 7, 40, 50, "");
  end_trace("t.json");
  expect_text(cell_of(OUTPUT("tracecsv t.json"), "aten::mm", "self_device_us"), "50.000");
  expect_text(cell_of(OUTPUT("tracecsv stacks t.json --by op"), "aten::mm", "self_device_us"), "50.000");
}

Test(spans, a_python_frame_ends_with_its_caller) {
  begin_trace("");
  add_span("python_function", "a.py(1): augment", 1, 1, 100, "");
  add_span("python_function", "<built-in method warp>", 1, 10, 900, "");
  add_span("python_function", "a.py(9): evaluate", 1, 200, 100, "");
  add_span("cpu_op", "aten::mm", 1, 210, 10, "");
  end_trace("t.json");
  expect_text(cell_of(OUTPUT("tracecsv t.json --by stack"), "aten::mm", "stack"), "a.py(9): evaluate");
}

Test(spans, a_semicolon_keeps_two_labels_apart) {
  begin_trace("");
  add_span("user_annotation", "split(1;2)", 1, 10, 10, "");
  add_span("user_annotation", "split(1,2)", 1, 30, 30, "");
  end_trace("t.json");
  expect_text(OUTPUT("tracecsv stacks t.json --columns depth,cpu_total_us"),
              "depth,cpu_total_us\n1,30.000\n1,10.000\n");
  expect_text(OUTPUT("tracecsv t.json --within 'split(1;2)' --columns cpu_total_us"),
              "cpu_total_us\n10.000\n");
}

static void write_modules(const char *category, const char *outer, const char *inner) {
  begin_trace("");
  add_span(category, outer, 1, 1, 100, "");
  add_span(category, inner, 1, 10, 50, "");
  add_span("cpu_op", "aten::addmm", 1, 20, 30, "\"Sequence number\": 4");
  add_span("cpu_op", "AddmmBackward0", 2, 200, 60, "\"Sequence number\": 4, \"Fwd thread id\": 1");
  end_trace("t.json");
}

Test(modules, go_by_their_real_names_and_classes) {
  const char *spellings[][2] = {{"[pl][module]torch.nn.modules.container.Sequential: net",
                                 "[pl][module]torch.nn.modules.linear.Linear: net.0"},
                                {"nn.Module: net (Sequential)", "nn.Module: net.0 (Linear)"}};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    write_modules("user_annotation", spellings[i][0], spellings[i][1]);
    const char *csv = OUTPUT("tracecsv t.json --by module,module-class");
    expect_text(cell_of(csv, "AddmmBackward0", "module"), "net.0");
    expect_text(cell_of(csv, "AddmmBackward0", "module_class"), "Linear");
    expect_text(OUTPUT("tracecsv stacks t.json --by module --columns stack,backward_cpu_us"),
                "stack,backward_cpu_us\nnet,60.000\nnet;net.0,60.000\n");
    expect_text(OUTPUT("tracecsv t.json --within Linear --kind op"),
                OUTPUT("tracecsv t.json --within net.0 --kind op"));
  }
}

Test(modules, frames_give_a_class_without_its_number) {
  write_modules("python_function", "nn.Module: Block_12", "nn.Module: Conv1D_3");
  expect_text(cell_of(OUTPUT("tracecsv t.json --by module-class"), "aten::addmm", "module_class"), "Conv1D");
}

Test(modules, a_sharded_one_lasts_from_hook_to_hook) {
  begin_trace("");
  add_span("user_annotation", "FSDP::pre_forward (layers.2)", 1, 1, 10, "");
  add_span("cpu_op", "aten::addmm", 1, 20, 30, "");
  add_span("user_annotation", "FSDP::post_forward (layers.2)", 1, 60, 10, "");
  add_span("cpu_op", "aten::relu", 1, 80, 10, "");
  end_trace("t.json");
  const char *csv = OUTPUT("tracecsv t.json --by module");
  expect_text(cell_of(csv, "aten::addmm", "module"), "layers.2");
  expect_text(cell_of(csv, "aten::relu", "module"), "(none)");
}

Test(terminal, the_table_leads_with_rows_that_hold_time_in_units_that_read) {
  begin_trace("");
  add_span("user_annotation", "ProfilerStep#1", 1, 1, 90000, "");
  add_span("cpu_op", "aten::linear", 1, 10, 30010, "");
  add_span("cpu_op", "aten::addmm", 1, 15, 30000, "");
  end_trace("t.json");
  expect_text(expect_code(run("tracecsv t.json --format table --columns name,self_cpu_us"), 0, "67%"),
              "name           self_cpu_ms\n-------------  -----------\naten::addmm         30.000\n"
              "aten::linear         0.010\nProfilerStep*       59.990\n");
  expect_text(OUTPUT("tracecsv t.json --top 1 --columns name,self_cpu_us"),
              "name,self_cpu_us\nProfilerStep*,59990.000\n");
}
