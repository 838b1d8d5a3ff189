#include "analyzers/timeline/devices.h"

static void drop_empty(DeviceRows *devices) {
  size_t kept = 0;
  vec_each (rows, devices)
    if (rows->count > 0)
      devices->items[kept++] = *rows;
  devices->count = kept;
}

DeviceRows rows_of_each_device(const Trace *trace, const bool *selected) {
  DeviceRows by_pid = {0};
  for (uint32_t event = 0; event < trace->device.count; event++) {
    if (selected && !selected[event])
      continue;
    uint32_t pid = trace_thread(trace, trace->device.thread[event]).pid;
    vec_extend(&by_pid, pid + 1, (Rows){0});
    vec_push(&by_pid.items[pid], event);
  }
  drop_empty(&by_pid);
  return by_pid;
}

static int64_t work_of(const Trace *trace, const Rows *rows) {
  int64_t work = 0;
  vec_each (row, rows)
    add_to(&work, trace->device.duration[*row]);
  return work;
}

void drop_unused_devices(const Trace *trace, DeviceRows *devices) {
  enum { NEGLIGIBLE = 100 }; // times less than the busiest
  int64_t most = 0;
  vec_each (rows, devices)
    most = max_i64(most, work_of(trace, rows));
  vec_each (rows, devices)
    if (work_of(trace, rows) < most / NEGLIGIBLE)
      vec_free(rows);
  drop_empty(devices);
}

void device_rows_free(DeviceRows *devices) {
  vec_each (rows, devices)
    vec_free(rows);
  vec_free(devices);
}
