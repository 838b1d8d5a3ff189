// What reaches the Trace beyond spans, and only when it is asked for.
#include "tests/parsers/reading.h"

#define EXTRAS SOURCE_DIR "/tests/parsers/extras.json"

static void has_extras(const Trace *trace, size_t index) {
  const Events *host = &trace->host, *calls = &trace->comm_calls, *syncs = &trace->syncs;
  expect_text(trace_arg_text(trace, host, ARG_STRIDES, 0), "[[0, 1], []]");
  cr_expect_eq(trace_comm_call(trace, 0), NONE);
  cr_assert(calls->count == 1 && trace_comm_call(trace, 1) == 0);
  expect_text(trace_arg_text(trace, calls, ARG_COLLECTIVE, 0), "allreduce");
  cr_expect(events_arg(calls, ARG_GROUP_SIZE, 0) == 2 && !host->args[ARG_GROUP_SIZE]);
  cr_expect_eq(events_arg(host, ARG_LAUNCH_BYTES, 2), 2560);
  expect_text(trace_arg_text(trace, host, ARG_LAUNCH_KERNEL, 2), "reduce");
  expect_text(trace_arg_text(trace, host, ARG_LAUNCH_STREAM, 2), "0x7f00");
  cr_expect_eq(events_arg(&trace->device, ARG_COLLECTIVE_SEQUENCE, 0), 11);

  cr_assert(syncs->count == 1 && syncs->id[0] == 6 && events_arg(syncs, ARG_AWAITED_RECORD, 0) == 4);
  cr_expect_eq(events_arg(syncs, ARG_AWAITED_STREAM, 0), events_arg(&trace->device, ARG_STREAM, 0));
  expect_text(trace_arg_text(trace, syncs, ARG_STREAM, 0), "7");
  cr_assert(trace->overheads.count == 1 && trace->overheads.duration[0] == 9000);
  cr_assert(trace->memory.count == 1 && trace->failed_allocations.count == 1);
  cr_expect_eq(events_arg(&trace->failed_allocations, ARG_BYTES, 0), 2147483648);
}

static void has_only_spans_and_metadata(const Trace *trace, size_t index) {
  size_t rows = 0;
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    rows += trace->tables[i].count;
  cr_expect(rows == 4 && trace->host.present_args == 0);
  cr_expect(trace->device_memory == 42297524224 && trace->multiprocessors == 108);
  cr_expect_eq(trace->base_time, 1711964646000000001);
  expect_text(trace_text(trace, trace->backend), "nccl");
  cr_assert(trace->groups.count == 1 && trace->groups.items[0].ranks.count == 2);
  cr_expect_eq(trace->groups.items[0].ranks.items[1], 3);
  expect_text(trace_process_name(trace, trace->host.thread[0]), "python");
  expect_text(trace_thread_name(trace, trace->host.thread[0]), "main");
  expect_text(trace_thread_name(trace, trace->device.thread[0]), "");
}

Test(model, extras_are_kept_on_request) {
  TraceNeeds all = {.memory = true, .syncs = true, .overheads = true, .comm_calls = true, .args = UINT64_MAX};
  cr_expect_eq(check_traces(EXTRAS, all, has_extras), 1);
  cr_expect_eq(check_traces(EXTRAS, (TraceNeeds){0}, has_only_spans_and_metadata), 1);
}
