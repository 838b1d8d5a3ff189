// The parts that a job's devices take in its collectives, and the orders in which matching looks at them.
#pragma once

#include "analyzers/classify/collective_names.h"
#include "base/sort.h"
#include "model/summary.h"

// Clocks that are in step still differ by this many nanoseconds.
enum { CLOCK_SLACK = 20000 };

typedef struct {
  const Cell *record; // among RECORDS_OF_COLLECTIVES
  size_t run;
  int64_t rank;
  int64_t devices; // of its rank, that take part in collectives
  uint32_t member; // one for each run, rank and device
  uint32_t series; // parts of one collective are in one series: they agree in run, group, name and size
  Operation operation;
  int64_t start, end; // on a clock that all members share

  uint32_t set;        // the same for all parts of one collective; NONE if it has no partner
  int64_t transfer;    // its length without the wait for the last to arrive
  int64_t wait;        // less what its member's earlier waits cover; BLANK if it has no partner
  int64_t caused_wait; // the others' waits, if it was the last to arrive
} CollectivePart;

// All zeros is none.
typedef struct {
  Vec(CollectivePart) parts; // one for each record, in their order
  size_t member_count, set_count;
} Collectives;

// The parts of one series and member, in order of time.
typedef struct {
  const uint32_t *next, *end;
} Queue;

// Makes parts that are not yet matched. They borrow from the summary.
void collectives_init(Collectives *collectives, const Summary *summary);
void collectives_free(Collectives *collectives);

// Moves a part in time.
void part_shift(CollectivePart *part, int64_t offset);
// Whether two parts end as close together as those of one collective do.
bool parts_end_together(const CollectivePart *a, const CollectivePart *b);

// Sorts positions of parts by series, member and time.
void sort_into_queues(const Collectives *collectives, Rows *positions);
// Takes the first queue off the sorted positions in `rest`.
Queue take_queue(const Collectives *collectives, Queue *rest);
