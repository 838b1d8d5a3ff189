// Matches the collectives of a job across its ranks, by process group and order.
#pragma once

#include "base/notes.h"
#include "model/summary.h"

// One rank's part in one collective.
typedef struct {
  uint32_t collective; // the same for all ranks' parts
  int64_t rank, duration, bytes;
  const char *name, *group; // owned by the Collectives
  int64_t wait;             // its duration less the shortest part's; BLANK if it has no partner
  int64_t caused_wait;      // the others' waits, if this part is the shortest
} CollectivePart;

// All zeros is none.
typedef struct {
  Vec(CollectivePart) parts;
  Pool index;
  Pool queues;           // one for each run, group and rank
  Vec(uint32_t) lengths; // of the queues
} Collectives;

void collectives_match(Collectives *collectives, const Summary *summary, Notes *notes);
void collectives_free(Collectives *collectives);
