#include "analyzers/timeline/lost_work.h"

#include "analyzers/timeline/graphs/captures.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"

LaunchCount timeline_count_launches(Timeline *timeline, const bool *selected) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const Launches *launches = timeline_launches(timeline);
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  bool *has_work = NEW_ZEROED(bool, host->count);
  int64_t stand_ins = 0; // ROCm keeps some kernels, but loses their correlation
  for (size_t event = 0; event < device->count; event++) {
    stand_ins += device->id[event] == 0 && launches->launch[event] == NONE;
    for (uint32_t call = launches->launch[event]; // the runtime's call may hold the driver's
         call != NONE && host->kind[call] == KIND_RUNTIME && !has_work[call]; call = parent[call])
      has_work[call] = true;
  }
  CaptureSpans capturing = find_capture_spans(timeline->trace);
  LaunchCount count = {0};
  vec_each (call, &launches->kernel_launches) {
    if ((parent[*call] != NONE && host->kind[parent[*call]] == KIND_RUNTIME) ||
        (selected && !selected[*call]))
      continue;
    if (has_work[*call] || capture_span_at(&capturing, host->start[*call]) == NONE) {
      count.launches++;
      count.lost += !has_work[*call];
    }
  }
  count.lost = max_i64(count.lost - stand_ins, 0);
  vec_free(&capturing);
  free(has_work);
  return count;
}
