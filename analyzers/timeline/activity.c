#include "analyzers/timeline/activity.h"

#include "analyzers/timeline/classes.h"
#include "base/sort.h"

BusyList activity_of_rows(const Events *device, const uint8_t *type, const uint32_t *rows, size_t count) {
  BusyList busy = {0};
  // For each type, no event before this position is of that type and still running.
  size_t earliest[WORK_TYPE_COUNT] = {0}, started = 0;
  for (int64_t now = INT64_MIN;;) {
    while (started < count && device->start[rows[started]] <= now)
      started++;
    uint32_t running = NONE;
    for (int wanted = WORK_TYPE_COUNT; wanted-- > 0;) {
      size_t *first = &earliest[wanted];
      while (*first < started && (type[rows[*first]] != wanted || events_end(device, rows[*first]) <= now))
        ++*first;
      running = *first < started ? rows[*first] : running;
    }
    if (running == NONE && started == count)
      return busy;
    int64_t until = started < count ? device->start[rows[started]] : INT64_MAX;
    if (running != NONE) {
      until = min_i64(until, events_end(device, running));
      if (busy.count > 0 && vec_last(&busy).event == running)
        vec_last(&busy).to = until;
      else
        vec_push(&busy, (Busy){now, until, running, type[running]});
    }
    now = until;
  }
}

int64_t activity_communication_time(const Events *device, const uint8_t *type, const uint32_t *rows,
                                    size_t count) {
  int64_t total = 0, covered = INT64_MIN;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = rows[i];
    if (type[row] == WORK_COMMUNICATION && events_end(device, row) > covered) {
      total += events_end(device, row) - max_i64(covered, device->start[row]);
      covered = events_end(device, row);
    }
  }
  return total;
}

void activity_add_window(const BusyList *busy, int64_t from, int64_t to, size_t *next,
                         int64_t time[WORK_TYPE_COUNT]) {
  while (*next < busy->count && busy->items[*next].to <= from)
    ++*next;
  for (size_t i = *next; i < busy->count && busy->items[i].from < to; i++)
    time[busy->items[i].type] += min_i64(busy->items[i].to, to) - max_i64(busy->items[i].from, from);
}

const Activity *timeline_activity(Timeline *timeline) {
  const Activity *made = timeline_claim(timeline, &timeline->activity);
  if (made)
    return made;
  const Events *device = &timeline->trace->device;
  Activity *activity = TIMELINE_NEW(timeline, Activity, 1);
  activity->type = TIMELINE_NEW(timeline, uint8_t, device->count);
  bool *is_communication = timeline_find_communication(timeline);
  for (size_t row = 0; row < device->count; row++)
    activity->type[row] = is_communication[row]              ? WORK_COMMUNICATION
                          : device->kind[row] == KIND_MEMCPY ? WORK_COPY
                                                             : WORK_COMPUTE;
  free(is_communication);
  uint32_t *rows = rows_in_order(device->count);
  activity->busy = activity_of_rows(device, activity->type, rows, device->count);
  free(rows);
  timeline_own(timeline, activity->busy.items);
  return timeline_publish(timeline, &timeline->activity, activity);
}
