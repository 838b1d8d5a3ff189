#include "analyzers/timeline/timeline.h"

void timeline_own_with(Timeline *timeline, void *block, void (*release)(void *block)) {
  vec_push(&timeline->owned, (Owned){block, release});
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
