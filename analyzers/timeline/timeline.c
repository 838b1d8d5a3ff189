#include "analyzers/timeline/timeline.h"

#include "base/parallel.h"

void timeline_init(Timeline *timeline, Trace *trace, const TimelineOptions *options, unsigned threads) {
  *timeline = (Timeline){.trace = trace,
                         .options = options,
                         .threads = threads,
                         .step_types = options->step_types,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .published = PTHREAD_COND_INITIALIZER};
}

unsigned timeline_useful_threads(const Timeline *timeline) {
  return threads_for_rows(timeline->threads, timeline->trace->host.count + timeline->trace->frames.count);
}

// No part needs itself, however indirectly, so no wait is for ever.
const void *timeline_claim_slowly(Timeline *timeline, LazyPart *part) {
  pthread_mutex_lock(&timeline->lock);
  while (part->is_claimed && !part->value)
    pthread_cond_wait(&timeline->published, &timeline->lock);
  const void *value = part->value;
  part->is_claimed = true;
  pthread_mutex_unlock(&timeline->lock);
  return value;
}

const void *timeline_publish(Timeline *timeline, LazyPart *part, const void *value) {
  pthread_mutex_lock(&timeline->lock);
  part->value = value;
  pthread_cond_broadcast(&timeline->published);
  pthread_mutex_unlock(&timeline->lock);
  return value;
}

void timeline_own_with(Timeline *timeline, void *block, void (*release)(void *block)) {
  pthread_mutex_lock(&timeline->lock);
  vec_push(&timeline->owned, (Owned){block, release});
  pthread_mutex_unlock(&timeline->lock);
}

void *timeline_own(Timeline *timeline, void *block) {
  timeline_own_with(timeline, block, free);
  return block;
}

void timeline_free(Timeline *timeline) {
  while (timeline->owned.count > 0) {
    Owned last = timeline->owned.items[--timeline->owned.count];
    last.release(last.block);
  }
  vec_free(&timeline->owned);
}
