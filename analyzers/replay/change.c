#include "analyzers/replay/change.h"

void change_scale_host(Change *change, int64_t from, int64_t to, double factor) {
  ScaledTime *last = change->host.count > 0 ? &vec_last(&change->host) : NULL;
  from = last ? max_i64(from, last->to) : from;
  if (from >= to || factor == 1)
    return;
  if (last && last->to == from && last->factor == factor)
    last->to = to;
  else
    vec_push(&change->host, (ScaledTime){from, to, factor});
}

void change_scale_work(Change *change, Timeline *timeline, size_t work, double factor) {
  if (!change->work) {
    size_t count = timeline_works(timeline)->list.count;
    change->work = NEW_ARRAY(float, count);
    for (size_t i = 0; i < count; i++)
      change->work[i] = 1;
  }
  change->work[work] = (float)factor;
}

void change_drop_wait(Change *change, Timeline *timeline, size_t wait) {
  if (!change->drops_wait)
    change->drops_wait = NEW_ZEROED(bool, timeline_waits(timeline)->list.count);
  change->drops_wait[wait] = true;
}

void change_start_promptly(Change *change, Timeline *timeline, size_t work) {
  if (!change->starts_promptly)
    change->starts_promptly = NEW_ZEROED(bool, timeline_works(timeline)->list.count);
  change->starts_promptly[work] = true;
}

void change_free(Change *change) {
  vec_free(&change->host);
  free(change->work);
  free(change->starts_promptly);
  free(change->drops_wait);
  *change = (Change){0};
}
