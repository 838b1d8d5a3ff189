// The devices of a process.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/sort.h"

// For each device, its rows of `Trace.device` in rising order. None is empty.
typedef Vec(Rows) DeviceRows;

// `selected` is NULL for all rows.
DeviceRows rows_of_each_device(const Trace *trace, const bool *selected);
// Drops the devices with a negligible share of the work, such as one that only got a context.
void drop_unused_devices(const Trace *trace, DeviceRows *devices);
void device_rows_free(DeviceRows *devices);
