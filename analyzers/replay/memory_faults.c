// What is wrong with memory. No replay says what its fix gains, so these have only targets.
#include "analyzers/replay/fixes.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/memory_levels.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

// The first step sets up what is meant to stay, and the last step's results are still in use. This is the
// time between them, or false if there is none.
static bool find_middle_steps(Timeline *timeline, Range *time) {
  const Steps *steps = timeline_steps(timeline);
  size_t count = 0;
  for (size_t i = 0; i < steps->list.count; i++) {
    if (!is_selected(timeline_selection(timeline)->steps, i))
      continue;
    time->first = ++count == 2 ? steps->list.items[i].start : time->first;
    time->last = steps->list.items[i].start - 1;
  }
  return count > 2;
}

static bool grows_in(const Events *memory, const MemoryDevice *device, Range time) {
  int64_t growth = 0;
  vec_each (event, &device->events)
    add_to(&growth,
           range_holds(time, memory->start[*event]) ? or_zero(events_arg(memory, ARG_BYTES, *event)) : 0);
  return growth > 0;
}

static Target block_at(const Events *events, size_t row, uint32_t span) {
  return (Target){events->start[row],
                  events->start[row],
                  span,
                  NONE,
                  or_zero(events_arg(events, ARG_BYTES, row)),
                  (uint32_t)or_zero(events_arg(events, ARG_HOLDER, row))};
}

// Walking back from the end, the first event at an address says whether it is still in use.
static void find_kept_blocks(Timeline *timeline, const MemoryDevice *device, Range time, Remedy *remedy) {
  const Events *memory = &timeline->trace->memory;
  const uint32_t *owners = timeline_memory_owners(timeline);
  Pool addresses = {0};
  for (size_t i = device->events.count; i-- > 0 && memory->start[device->events.items[i]] >= time.first;) {
    uint32_t event = device->events.items[i];
    int64_t address = events_arg(memory, ARG_ADDRESS, event), bytes = events_arg(memory, ARG_BYTES, event);
    size_t seen = pool_count(&addresses);
    if (address != BLANK && pool_intern(&addresses, &address, sizeof address) == seen && bytes > 0 &&
        range_holds(time, memory->start[event]))
      vec_push(&remedy->targets, block_at(memory, event, owners[event]));
  }
  pool_free(&addresses);
}

void find_memory_faults(Timeline *timeline, Remedy *remedies) {
  const Trace *trace = timeline->trace;
  Range time = {0};
  if (find_middle_steps(timeline, &time))
    vec_each (device, &timeline_memory_levels(timeline)->devices)
      if (grows_in(&trace->memory, device, time))
        find_kept_blocks(timeline, device, time, &remedies[FIX_LEAK]);
  const HostChain *chain = timeline_host_chain(timeline);
  for (size_t row = 0, hint = 0; row < trace->failed_allocations.count; row++) {
    size_t piece = chain_piece_at(chain, trace->failed_allocations.start[row], &hint);
    vec_push(&remedies[FIX_OUT_OF_MEMORY].targets,
             block_at(&trace->failed_allocations, row,
                      piece < chain->spans.count ? chain->spans.items[piece] : NONE));
  }
}
