#include "analyzers/reduce/awaited_backward.h"

#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"

// What one backward op did, with all that is inside it.
typedef struct {
  int64_t device_time, memory[2]; // on the host and on the device
} Work;

static Work *work_of_ops(Timeline *timeline, const Backward *backward) {
  const Trace *trace = timeline->trace;
  const uint32_t *launch = timeline_launches(timeline)->launch, *owner = timeline_memory_owners(timeline);
  Work *work = NEW_ZEROED(Work, backward->ops.count);
  for (size_t event = 0; event < trace->device.count; event++)
    if (launch[event] != NONE && backward->op_around[launch[event]] != NONE)
      add_to(&work[backward->op_around[launch[event]]].device_time, trace->device.duration[event]);
  for (size_t event = 0; event < trace->memory.count; event++)
    if (owner[event] != NONE && backward->op_around[owner[event]] != NONE)
      add_to(&work[backward->op_around[owner[event]]].memory[memory_is_on_device(&trace->memory, event)],
             or_zero(events_arg(&trace->memory, ARG_BYTES, event)));
  return work;
}

// The last span that has started by `time` on the thread of `forward`, which is one such.
static uint32_t last_started(const Events *host, uint32_t forward, int64_t time) {
  return (uint32_t)events_started_by(host, host->thread[forward], time, forward) - 1;
}

static void add_work(int64_t *figures, Work work) {
  const int64_t amounts[] = {work.device_time, work.memory[0], work.memory[1]};
  const Figure TOTALS[] = {FIGURE_DEVICE_TOTAL, FIGURE_CPU_MEM, FIGURE_DEVICE_MEM};
  for (size_t i = 0; i < COUNT_OF(TOTALS); i++)
    if (amounts[i] != 0)
      add_recorded(&figures[TOTALS[i]], amounts[i]);
}

void add_awaited_backward(Timeline *timeline, const uint32_t *row_of_span, Breakdown *breakdown) {
  const Events *host = &timeline->trace->host;
  const Backward *backward = timeline_backward(timeline);
  const Nesting *nesting = timeline_nesting(timeline);
  Work *work = work_of_ops(timeline, backward);
  uint32_t forward = NONE; // an op with none of its own goes by the one before it
  for (size_t i = 0; i < backward->ops.count; i++) {
    BackwardOp op = backward->ops.items[i];
    forward = op.forward != NONE && backward->op_around[op.forward] == NONE ? op.forward : forward;
    if (forward == NONE || host->thread[forward] == host->thread[op.span] ||
        host->start[forward] > host->start[op.span])
      continue;
    int64_t time = host->start[op.span];
    for (uint32_t span = last_started(host, forward, time); span != NONE; span = nesting->parent[span])
      if (host->kind[span] == KIND_ANNOTATION && events_end(host, span) > time && row_of_span[span] != NONE &&
          !nesting->is_folded[span])
        add_work(breakdown->rows.items[row_of_span[span]].figures, work[i]);
  }
  free(work);
}
