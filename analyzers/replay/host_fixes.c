// The fixes that take time off the host.
#include "analyzers/replay/fixes.h"

#include "analyzers/classify/op_roles.h"
#include "analyzers/classify/runtime_calls.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"

// Beside the frameworks' own spans, there are users' with names such as "load batch" or "get_data".
static bool names_a_loader(const char *name) {
  if (op_info(name).role == ROLE_FETCH)
    return true;
  return contains_any(name, "load|fetch|next|get_|get ") && contains_any(name, "data|batch|input") &&
         !contains_any(name, "offload|metadata|::|FullySharded|FSDP|DataParallel|load_batch_norm|state_dict");
}

static bool names_compilation(const char *name) {
  return strstr(name, "(dynamo_timed)") || strcmp(name, "dynamo") == 0 ||
         strcmp(name, "entire_frame_compile") == 0 || starts_with(name, "_compile.compile_inner") ||
         starts_with(name, "backend_compile") || strcmp(name, "XlaCompile") == 0;
}

static bool calls_allocator(const char *name) {
  return contains_any(
      name, "Malloc|HostAlloc|HostRegister|cudaFree|hipFree|HostFree|cuMemCreate|cuMemMap|cuMemAlloc");
}

// A wait that was held is the device's time, whatever its call.
static bool was_held(const Waits *waits, const Events *host, uint32_t call, size_t *next) {
  while (*next < waits->list.count && waits->list.items[*next].to <= host->start[call])
    ++*next;
  return *next < waits->list.count && waits->list.items[*next].from < events_end(host, call) &&
         waits->list.items[*next].held_by != NONE;
}

static Fix fix_for_name(const char *name, Kind kind) {
  if (kind == KIND_RUNTIME)
    return calls_allocator(name) ? FIX_ALLOCATOR : FIX_NOTHING;
  return names_a_loader(name) ? FIX_LOADER : names_compilation(name) ? FIX_COMPILATION : FIX_NOTHING;
}

// The runtime's calls that do something for the first time: each name's first, and a new kernel's launch. A
// graph's launch is slow every time.
static bool *find_first_calls(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  const uint32_t *launch = timeline_launches(timeline)->launch, *parent = timeline_nesting(timeline)->parent;
  bool *is_first = NEW_ZEROED(bool, host->count), *is_known = NEW_ZEROED(bool, pool_count(&trace->strings));
  for (size_t event = 0; event < trace->device.count; event++) {
    for (uint32_t call = is_known[trace->device.name[event]] ? NONE : launch[event];
         call != NONE && host->kind[call] == KIND_RUNTIME && !is_first[call]; call = parent[call])
      is_first[call] = !contains_any(trace_text(trace, host->name[call]), "Graph|Memcpy");
    is_known[trace->device.name[event]] = true;
  }
  for (size_t row = 0; row < host->count; row++) {
    if (host->kind[row] == KIND_RUNTIME && !is_known[host->name[row]]) {
      const char *name = trace_text(trace, host->name[row]);
      is_first[row] |= !call_is_sync(name) && !contains_any(name, "GraphLaunch|Memcpy");
      is_known[host->name[row]] = true;
    }
  }
  free(is_known);
  return is_first;
}

static void remove_time(Remedy *remedy, int64_t from, int64_t to, uint32_t span) {
  change_scale_host(&remedy->change, from, to, 0);
  vec_push(&remedy->targets, (Target){from, to, span, .device_event = NONE});
}

// Each moment goes to at most one of these fixes, that of the outermost span. `explained` gets them all.
static void find_named_spans(Timeline *timeline, Remedy *remedies, Change *explained) {
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  const bool *drives = timeline_host_chain(timeline)->drives;
  uint8_t *fix_of_name = NEW_ZEROED(uint8_t, pool_count(&trace->strings)); // plus one, once it is known
  bool *is_first_call = find_first_calls(timeline);
  Rows spans = {0};
  for (uint32_t row = 0; row < host->count; row++) {
    uint8_t *fix = &fix_of_name[host->name[row]];
    *fix = *fix ? *fix : (uint8_t)(fix_for_name(trace_text(trace, host->name[row]), host->kind[row]) + 1);
    is_first_call[row] = is_first_call[row] && host->duration[row] > LONG_TIME;
    if ((*fix - 1 != FIX_NOTHING || is_first_call[row]) && drives[host->thread[row]])
      vec_push(&spans, row);
  }
  sort_rows_by(spans.items, spans.count, host->start);
  size_t next_wait = 0;
  vec_each (span, &spans) {
    if ((explained->host.count > 0 && host->start[*span] < vec_last(&explained->host).to) ||
        (is_first_call[*span] && was_held(timeline_waits(timeline), host, *span, &next_wait)))
      continue;
    Fix fix = is_first_call[*span] ? FIX_FIRST_LAUNCHES : fix_of_name[host->name[*span]] - 1;
    remove_time(&remedies[fix], host->start[*span], events_end(host, *span), *span);
    change_scale_host(explained, host->start[*span], events_end(host, *span), 0);
  }
  free(is_first_call);
  free(fix_of_name);
  vec_free(&spans);
}

// The time that a copy takes from pinned memory, at what PCIe 4 gives.
static double pinned_copy_factor(const Events *device, uint32_t event) {
  enum { BYTES_PER_NANOSECOND = 25, SHORTEST_COPY = 2000 };
  int64_t bytes = events_arg(device, ARG_BYTES, event),
          time = SHORTEST_COPY + or_zero(bytes) / BYTES_PER_NANOSECOND;
  return bytes == BLANK || time >= device->duration[event] ? 1
                                                           : (double)time / (double)device->duration[event];
}

static void drop_wait(Timeline *timeline, size_t position, Remedy *remedy) {
  const Wait *wait = &timeline_waits(timeline)->list.items[position];
  change_drop_wait(&remedy->change, timeline, position);
  vec_push(&remedy->targets, (Target){wait->from, wait->to, wait->span, .device_event = NONE});
}

static void find_blocking_calls(Timeline *timeline, Remedy *remedies) {
  enum { SMALL_COPY = 65536 }; // such as that of .item(), which is there for its value
  const Waits *waits = timeline_waits(timeline);
  const Work *works = timeline_works(timeline)->list.items;
  const Events *device = &timeline->trace->device;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  uint32_t copying_op = NONE;
  for (size_t i = 0; i < waits->list.count; i++) {
    const Wait *wait = &waits->list.items[i];
    if (wait->type == WAIT_FOR_QUEUE || wait->type == WAIT_FOR_COLLECTIVE)
      continue;
    int64_t bytes =
        wait->type == WAIT_FOR_PAGEABLE_COPY ? events_arg(device, ARG_BYTES, works[wait->own_work].event) : 0;
    if (bytes == BLANK || bytes > SMALL_COPY) {
      uint32_t op = parent[wait->span];
      copying_op = op != NONE && timeline->trace->host.kind[op] == KIND_OP ? op : NONE;
      change_scale_work(&remedies[FIX_PAGEABLE_COPIES].change, timeline, wait->own_work,
                        pinned_copy_factor(device, works[wait->own_work].event));
      drop_wait(timeline, i, &remedies[FIX_PAGEABLE_COPIES]);
    } else if (copying_op != NONE && parent[wait->span] == copying_op) {
      drop_wait(timeline, i, &remedies[FIX_PAGEABLE_COPIES]);
    } else {
      drop_wait(timeline, i, &remedies[FIX_SYNCS]);
    }
  }
}

void find_host_fixes(Timeline *timeline, Remedy *remedies) {
  Change explained = {0};
  find_named_spans(timeline, remedies, &explained);
  find_stalls_and_overhead(timeline, &explained, remedies);
  change_free(&explained);
  find_blocking_calls(timeline, remedies);
}
