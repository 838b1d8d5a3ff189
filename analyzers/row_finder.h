// Finds the row of timings for an event of one trace.
#pragma once

#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"
#include "model/timings.h"

// What decides a row, by ids that hold within the trace. Fields that do not apply are NONE.
typedef struct {
  Kind kind;
  uint32_t name; // a string's id, or from row_finder_special
  uint32_t span; // gives the thread and stacks: the span itself, or a device event's launch
  uint32_t device_event;
  uint32_t step;
} RowSubject;

enum { UNATTRIBUTED_NAME, IDLE_NAME, LOOSE_MEMORY_NAME, SPECIAL_NAMES };

typedef struct {
  Timings *timings;
  Timeline *timeline;
  size_t stack_frames;
  const struct Names *names;
  const Stacks *stacks[KEY_COUNT];
  bool labels_threads_by_pid;
  uint32_t *row_of_name; // by name and kind, where no key varies within a trace: the row plus one
  Pool index;            // otherwise
  Vec(uint32_t) rows;    // every row found
  Buffer texts[KEY_COUNT];
} RowFinder;

void row_finder_needs(const KeyList *keys, TraceNeeds *needs);
bool row_finder_init(RowFinder *finder, Timings *timings, Timeline *timeline, size_t stack_frames,
                     Error *error);
void row_finder_free(RowFinder *finder);

// The name id of a row that no event names.
uint32_t row_finder_special(const RowFinder *finder, unsigned special);
uint32_t row_finder_find_slowly(RowFinder *finder, RowSubject subject);

// The row's position in `timings`.
static inline uint32_t row_finder_find(RowFinder *finder, RowSubject subject) {
  uint32_t known =
      finder->row_of_name ? finder->row_of_name[(size_t)subject.name * KIND_COUNT + subject.kind] : 0;
  return known ? known - 1 : row_finder_find_slowly(finder, subject);
}
