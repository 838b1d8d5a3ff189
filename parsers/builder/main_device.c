#include "parsers/builder/main_device.h"

#include "base/id_map.h"

static bool are_all_alike(const Trace *trace) {
  const DeviceDescription *first = trace->devices.items;
  vec_each (device, &trace->devices)
    if (device->name != first->name)
      return false;
  return true;
}

static IdMap work_by_device(const Trace *trace) {
  int64_t *of_lane = NEW_ZEROED(int64_t, pool_count(&trace->threads));
  for (size_t row = 0; row < trace->device.count; row++)
    add_to(&of_lane[trace->device.thread[row]], trace->device.duration[row]);
  IdMap work = {0};
  for (uint32_t lane = 0; lane < pool_count(&trace->threads); lane++) {
    Slice pid = slice_of(trace_pid(trace, lane));
    int64_t number;
    if (of_lane[lane] > 0 && decimal_parse(pid.begin, pid.end, 0, &number))
      add_recorded(id_map_at(&work, number), of_lane[lane]);
  }
  free(of_lane);
  return work;
}

void choose_main_device(Trace *trace) {
  if (trace->devices.count == 0)
    return;
  IdMap work = are_all_alike(trace) ? (IdMap){0} : work_by_device(trace);
  const DeviceDescription *busiest = trace->devices.items;
  vec_each (device, &trace->devices)
    busiest = id_map_get(&work, device->number) > id_map_get(&work, busiest->number) ? device : busiest;
  id_map_free(&work);
  trace->device_name = busiest->name;
  trace->device_memory = busiest->memory;
  trace->multiprocessors = busiest->multiprocessors;
}
