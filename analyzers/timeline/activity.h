// What a device is busy with at each moment. Its events overlap, so one of those running stands for all.
#pragma once

#include "analyzers/timeline/timeline.h"

// In order of priority.
typedef enum { WORK_COMPUTE, WORK_COMMUNICATION, WORK_COPY, WORK_TYPE_COUNT } WorkType;

typedef struct {
  int64_t from, to;
  uint32_t event; // the running row of `Trace.device` that is first in priority, then the earliest
  WorkType type;
} Busy;

typedef Vec(Busy) BusyList;

typedef struct {
  uint8_t *type; // a WorkType for each row of `Trace.device`
  BusyList busy; // over all devices, in order of time
} Activity;

const Activity *timeline_activity(Timeline *timeline);
// The same list for some rows of `Trace.device`, given in rising order. The caller frees it.
BusyList activity_of_rows(const Events *device, const uint8_t *type, const uint32_t *rows, size_t count);
// The time in which some communication kernel among the rows is running.
int64_t activity_communication_time(const Events *device, const uint8_t *type, const uint32_t *rows,
                                    size_t count);
// Adds the busy time between `from` and `to` to `time`, by type. `next` is a place in the list, for windows
// that come in order; start it at 0.
void activity_add_window(const BusyList *busy, int64_t from, int64_t to, size_t *next,
                         int64_t time[WORK_TYPE_COUNT]);
