#include "parsers/nsight/allocations.h"

#include "parsers/builder/numbers.h"
#include "parsers/nsight/tables.h"

void allocations_add(Allocations *allocations, const int64_t *row) {
  enum { PAGEABLE = 0, PINNED = 1 };
  int64_t bytes = max_i64(row[ALLOCATION_BYTES], 0), memory_kind = row[COLUMN_NAME];
  vec_push(allocations, (Allocation){row[COLUMN_START], row[COLUMN_ID], row[COLUMN_DEVICE],
                                     row[ALLOCATION_ADDRESS], row[ALLOCATION_IS_FREE] == 1 ? -bytes : bytes,
                                     .is_on_host = memory_kind == PAGEABLE || memory_kind == PINNED});
}

static bool is_earlier(const void *allocations, uint32_t a, uint32_t b) {
  return ((const Allocation *)allocations)[a].time < ((const Allocation *)allocations)[b].time;
}

// From each allocation's correlation id to the thread of its call.
static IdMap find_threads(const Allocations *allocations, const Events *host, uint32_t otherwise) {
  IdMap threads = {0};
  vec_each (allocation, allocations)
    *id_map_at(&threads, allocation->correlation) = otherwise;
  for (size_t row = 0; row < host->count; row++)
    if (host->kind[row] == KIND_RUNTIME && host->id[row] != BLANK &&
        id_map_get(&threads, host->id[row]) != BLANK)
      *id_map_at(&threads, host->id[row]) = host->thread[row];
  return threads;
}

// A free of what was allocated before recording is left out, since that never counted.
void allocations_give(Allocations *allocations, int64_t pid, TraceBuilder *builder) {
  if (allocations->count == 0)
    return;
  IdMap threads = find_threads(allocations, &builder->trace.host, builder_numbered_thread(builder, pid, 0)),
        made = {0};
  uint32_t name = builder_text(builder, slice_of("[memory]")), *order = rows_in_order(allocations->count);
  sort_rows(order, allocations->count, is_earlier, allocations->items);
  for (size_t i = 0; i < allocations->count; i++) {
    const Allocation *allocation = &allocations->items[order[i]];
    if (allocation->bytes > 0)
      *id_map_at(&made, allocation->address) = true;
    else if (id_map_get(&made, allocation->address) == BLANK)
      continue;
    uint32_t thread = (uint32_t)id_map_get(&threads, allocation->correlation);
    EventRef event = builder_add(builder, ROLE_ALLOCATION, (Event){allocation->time, 0, BLANK, name, thread});
    builder_set_number(builder, event, ARG_BYTES, allocation->bytes);
    builder_set_number(builder, event, ARG_ADDRESS, allocation->address);
    builder_set_number(builder, event, ARG_DEVICE_TYPE, !allocation->is_on_host);
    builder_set_number(builder, event, ARG_DEVICE_ID, allocation->device);
  }
  free(order);
  id_map_free(&threads);
  id_map_free(&made);
}
