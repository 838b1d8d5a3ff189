#include "analyzers/timeline/memory_levels.h"

#include "analyzers/timeline/nesting.h"

void memory_levels_needs(TraceNeeds *needs) {
  needs->memory = true;
  needs->args |=
      ARG_BIT(ARG_BYTES) | ARG_BIT(ARG_DEVICE_TYPE) | ARG_BIT(ARG_DEVICE_ID) | ARG_BIT(ARG_TOTAL_ALLOCATED);
}

// The allocator's own total counts what was allocated before the trace. Older traces lack it.
static void follow_level(const Events *memory, MemoryDevice *device, int64_t *allocated) {
  int64_t level = 0;
  vec_each (event, &device->events) {
    int64_t bytes = or_zero(events_arg(memory, ARG_BYTES, *event)),
            total = events_arg(memory, ARG_TOTAL_ALLOCATED, *event);
    if (total != BLANK && event == device->events.items) {
      device->initial_level = total;
      add_to(&device->initial_level, -bytes);
    }
    add_to(&level, bytes);
    allocated[*event] = level = total != BLANK ? total : level;
  }
}

const MemoryLevels *timeline_memory_levels(Timeline *timeline) {
  const MemoryLevels *made = timeline_claim(timeline, &timeline->memory_levels);
  if (made)
    return made;
  const Events *memory = &timeline->trace->memory;
  MemoryLevels *levels = TIMELINE_NEW(timeline, MemoryLevels, 1);
  levels->allocated = TIMELINE_NEW(timeline, int64_t, memory->count);
  Pool index = {0};
  for (uint32_t event = 0; event < memory->count; event++) {
    int64_t id =
        memory_is_on_device(memory, event) ? or_zero(events_arg(memory, ARG_DEVICE_ID, event)) : BLANK;
    uint32_t device = pool_intern(&index, &id, sizeof id);
    vec_extend(&levels->devices, device + 1, (MemoryDevice){.is_cpu = id == BLANK, .id = id});
    vec_push(&levels->devices.items[device].events, event);
  }
  pool_free(&index);
  vec_each (device, &levels->devices) {
    sort_rows_by(device->events.items, device->events.count, memory->start);
    follow_level(memory, device, levels->allocated);
    timeline_own(timeline, device->events.items);
  }
  timeline_own(timeline, levels->devices.items);
  return timeline_publish(timeline, &timeline->memory_levels, levels);
}
