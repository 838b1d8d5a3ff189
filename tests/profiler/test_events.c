#include "tests/profiler/recorded.h"
#include "tests/support/random_trace.h"

#include <unistd.h>

static void record_op(const char *name, const TraceprofOp *op) {
  TraceprofSpan span = traceprof_begin_op(name);
  traceprof_end_op(&span, op);
}

static void record_one_of_each(void) {
  TRACEPROF_FRAME();
  TraceprofSpan module = traceprof_begin_module("Linear");
  TraceprofInput inputs[] = {{"float", TRACEPROF_TENSOR, 2, (int64_t[]){3, 5}},
                             {"c10::Half", TRACEPROF_TENSOR},
                             {"Scalar", TRACEPROF_NUMBER, .number = 0.5},
                             {"Scalar", TRACEPROF_INTEGERS, 1, (int64_t[]){-1}},
                             {"ScalarList", TRACEPROF_INTEGERS, 2, (int64_t[]){2, 2}},
                             {"ScalarList", TRACEPROF_FLAGS, 2, (int64_t[]){1, 0}},
                             {0}};
  TraceprofSpan op = traceprof_begin_op("op");
  traceprof_allocation((TraceprofAllocation){(void *)64, 512, 1536, 2048, -1});
  traceprof_end_op(&op, &(TraceprofOp){inputs, COUNT_OF(inputs)});
  traceprof_end_module(&module, 7);
}

Test(events, shapes_are_spelled_as_pytorch_does) {
  start((TraceprofOptions){.shapes = true});
  record_one_of_each();
  stop();
  const json_t *op = event_named("op");
  expect_text(text_at(op, "cat"), "cpu_op");
  expect_text(arg_of(op, "Input Dims"), "[[3,5],[],[],[],[],[],[]]");
  expect_text(arg_of(op, "Input type"),
              "[\"float\",\"c10::Half\",\"Scalar\",\"Scalar\",\"ScalarList\",\"ScalarList\",\"\"]");
  expect_text(arg_of(op, "Concrete Inputs"), "[\"\",\"\",\"0.5\",\"-1\",\"[2, 2]\",\"[True, False]\",\"\"]");
}

Test(events, what_is_not_asked_for_is_not_recorded) {
  start((TraceprofOptions){0});
  record_one_of_each();
  stop();
  expect_text(arg_of(event_named("op"), "Input Dims"), "");
  cr_expect(json_array_size(events_where(traces.items[0], "name", "[memory]")) == 0);
  cr_expect(json_array_size(events_where(traces.items[0], "cat", "python_function")) == 0);
}

Test(events, memory_counts_for_the_op_around_it) {
  start((TraceprofOptions){.memory = true});
  record_one_of_each();
  traceprof_allocation((TraceprofAllocation){(void *)64, -512, 1024, 2048, -1});
  traceprof_allocation((TraceprofAllocation){(void *)128, 256, 256, 256, 1});
  stop();
  expect_text(cell_of(OUTPUT("tracecsv log"), "op", "self_cpu_mem_bytes"), "512");
  const char *peaks = OUTPUT("tracecsv memory log --columns device,peak_bytes");
  expect_text(cell_of(peaks, "cpu", "peak_bytes"), "1536");
  expect_text(cell_of(peaks, "1", "peak_bytes"), "256");
}

Test(events, frames_name_their_parents) {
  start((TraceprofOptions){.stacks = true});
  record_one_of_each();
  stop();
  const json_t *frames = events_where(traces.items[0], "cat", "python_function"),
               *module = event_named("nn.Module: Linear_7"), *line = json_array_get(frames, 1);
  expect_holds(text_at(line, "name"), "test_events.c(12): record_one_of_each");
  expect_text(arg_of(line, "Python parent id"), "null");
  expect_text(arg_of(module, "Python parent id"), arg_of(line, "Python id"));
  expect_text(cell_of(OUTPUT("tracecsv log --by module"), "op", "module"), "Linear_7");
}

Test(events, a_flow_ties_backward_work_to_its_forward_scope) {
  start((TraceprofOptions){0});
  {
    TRACEPROF_SCOPE("layer");
    record_op("aten::mul", &(TraceprofOp){.sequence = 5});
  }
  record_op("aten::relu", NULL);
  TraceprofOp backward = {.sequence = 5, .is_backward = true};
  TraceprofSpan wrapper = traceprof_begin_op("autograd::engine::evaluate_function: MulBackward0");
  record_op("MulBackward0", &backward);
  traceprof_end_op(&wrapper, &backward);
  stop();
  const json_t *flows = events_where(traces.items[0], "cat", "fwdbwd");
  cr_assert(json_array_size(flows) == 2);
  for (size_t i = 0; i < 2; i++) {
    const json_t *flow = json_array_get(flows, i), *op = event_named(i ? "MulBackward0" : "aten::mul");
    expect_text(text_at(flow, "ph"), i ? "f" : "s");
    cr_expect(json_integer_value(json_object_get(flow, "id")) == 5);
    cr_expect(json_equal(json_object_get(flow, "ts"), json_object_get(op, "ts")));
    expect_text(arg_of(op, "Sequence number"), "5");
  }
}

typedef struct {
  Buffer calls;
  uint64_t op;
} Device;

static void start_device(void *device) {
  buffer_add(&((Device *)device)->calls, "start ");
}

static void enter_op(void *device, uint64_t external_id) {
  Device *self = device;
  buffer_add(&self->calls, "enter ");
  self->op = external_id;
}

static void leave_op(void *device) {
  buffer_add(&((Device *)device)->calls, "leave ");
}

static void stop_device(void *device) {
  Device *self = device;
  buffer_add(&self->calls, "stop ");
  uint64_t now = traceprof_clock();
  traceprof_add_device_event(&(TraceprofDeviceEvent){"kernel", "fill<\"a\">", now, now + 1000, 0, 7, 9,
                                                     self->op, "\"registers per thread\": 32"});
}

Test(events, a_device_s_kernel_belongs_to_the_op_that_launched_it) {
  Device device = {0};
  start((TraceprofOptions){
      1, 1, 1, 1, .device = {start_device, stop_device, enter_op, leave_op, "[{\"id\": 0}]", &device}});
  for (int step = 0; step < 4; step++) {
    buffer_printf(&device.calls, "%d ", step);
    TraceprofSpan span = traceprof_begin_op("aten::fill_");
    uint64_t now = traceprof_clock();
    traceprof_add_device_event(&(TraceprofDeviceEvent){"cuda_runtime", "cudaLaunchKernel", now,
                                                       traceprof_clock(), -1, gettid(), 9, device.op});
    traceprof_end_op(&span, NULL);
    cr_assert(traceprof_step());
  }
  stop();
  expect_text(keep((char *)buffer_text(&device.calls)), "0 start 1 2 enter leave stop 3 ");
  expect_text(arg_of(event_named("fill<\"a\">"), "registers per thread"), "32");
  expect_text(OUTPUT("tracecsv kernels log --columns op,calls"), "op,calls\naten::fill_,1\n");
}

static const char *random_label(Random *random) {
  static const char *const PIECES[] = {"\"",       "\\",   "\\u0041",      "\n",       "é",
                                       "漢",       "🙂", "\xED\xA0\x80", "\xC0\x80", "\xF4\x90\x80\x80",
                                       "\xE2\x82", "%s",   "\"},{\"",      "plain"};
  Buffer label = {0};
  for (uint64_t left = random_below(random, 12); left > 0; left--) {
    if (random_below(random, 2))
      buffer_add(&label, PIECES[random_below(random, COUNT_OF(PIECES))]);
    else
      vec_push(&label, (char)(1 + random_below(random, 255)));
  }
  return keep((char *)buffer_text(&label));
}

Test(events, any_label_comes_back_from_valid_json) {
  enum { LABELS = 2000 };
  static const char *wanted[LABELS];
  Random random = {1};
  start((TraceprofOptions){.shapes = true, .stacks = true});
  for (size_t i = 0; i < LABELS; i++) {
    const char *label = random_label(&random);
    Buffer valid = {0};
    buffer_add_utf8(&valid, slice_of(label));
    wanted[i] = keep((char *)buffer_text(&valid));
    TRACEPROF_SCOPE(label);
    TraceprofSpan module = traceprof_begin_module(label);
    record_op(label, &(TraceprofOp){&(TraceprofInput){.type = label}, 1});
    traceprof_end_module(&module, 0);
  }
  stop();
  const json_t *scopes = events_where(traces.items[0], "cat", "user_annotation"),
               *ops = events_where(traces.items[0], "cat", "cpu_op");
  Result listed = run("tracecsv events log --kind annotation --columns kind,name");
  expect_text(listed.err, "");
  Grid read_back = grid_of(listed.out);
  cr_assert(json_array_size(scopes) == LABELS && json_array_size(ops) == LABELS && read_back.rows == LABELS);
  for (size_t i = 0; i < LABELS; i++) {
    expect_text(text_at(json_array_get(scopes, i), "name"), wanted[i]);
    expect_text(text_at(json_array_get(ops, i), "name"), wanted[i]);
    if (!looks_like_formula(wanted[i])) // CSV guards those with an apostrophe
      expect_text(grid_cell(&read_back, i, "name"), wanted[i]);
  }
}

Test(events, a_scope_s_label_is_copied_and_a_huge_one_cut) {
  enum { KEPT = 256 << 10 };
  Buffer label = {0};
  while (label.count < 4 * KEPT)
    buffer_add(&label, "漢");
  start((TraceprofOptions){0});
  { TRACEPROF_SCOPE(buffer_text(&label)); }
  vec_free(&label);
  stop();
  const char *name =
      text_at(json_array_get(events_where(traces.items[0], "cat", "user_annotation"), 0), "name");
  cr_expect(strlen(name) == KEPT / 3 * 3 + 3 && ends_with(name, "漢" REPLACEMENT_CHARACTER));
}
