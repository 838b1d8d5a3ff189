#include "analyzers/tables/collectives.h"

typedef struct {
  size_t run;
  const char *group, *members;
  int64_t position; // a queue's rank, or a collective's place in the order
} GroupKey;

static void add_parts(Collectives *collectives, const Summary *summary) {
  const Table *records = &summary->records[RECORDS_OF_COLLECTIVES];
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *record = table_row(records, i);
    const TraceFacts *facts = summary_trace_of(summary, RECORDS_OF_COLLECTIVES, record);
    const char *name = record[COLLECTIVE_NAME].text;
    GroupKey key = {facts->origin.run, record[COLLECTIVE_GROUP].text, record[COLLECTIVE_MEMBERS].text,
                    facts->rank};
    uint32_t collective = NONE;
    // A send or receive is between two ranks, so it has no place in the group's order.
    if (strcmp(name, "send") != 0 && strcmp(name, "recv") != 0) {
      uint32_t queue = pool_intern(&collectives->queues, &key, sizeof key);
      vec_extend(&collectives->lengths, queue + 1, 0);
      key.position = collectives->lengths.items[queue]++;
      collective = pool_intern(&collectives->index, &key, sizeof key);
    }
    vec_push(&collectives->parts,
             (CollectivePart){collective, facts->rank, record[COLLECTIVE_DURATION].number,
                              record[COLLECTIVE_BYTES].number, name, key.group, BLANK, 0});
  }
}

static void note_uneven_groups(const Collectives *collectives, Notes *notes) {
  for (uint32_t queue = 0; queue < collectives->lengths.count; queue++) {
    GroupKey next = *(const GroupKey *)pool_key(&collectives->queues, queue);
    next.position = collectives->lengths.items[queue];
    if (pool_find(&collectives->index, &next, sizeof next) != NONE)
      notes_add(notes,
                "the ranks recorded different numbers of collectives; they are matched from the first on, "
                "so waits are right only if the traces start together");
  }
}

void collectives_match(Collectives *collectives, const Summary *summary, Notes *notes) {
  add_parts(collectives, summary);
  typedef struct {
    CollectivePart *shortest;
    size_t parts, ties;
    int64_t wait;
  } Match;
  Match *matches = NEW_ZEROED(Match, pool_count(&collectives->index));
  vec_each (part, &collectives->parts) {
    Match *match = part->collective == NONE ? NULL : &matches[part->collective];
    if (match && (match->parts++ == 0 || part->duration < match->shortest->duration))
      match->shortest = part;
  }
  vec_each (part, &collectives->parts) {
    if (part->collective == NONE || matches[part->collective].parts < 2)
      continue;
    Match *match = &matches[part->collective];
    part->wait = part->duration - match->shortest->duration;
    match->ties += part->wait == 0;
    add_to(&match->wait, part->wait);
  }
  vec_each (part, &collectives->parts)
    if (part->wait == 0)
      part->caused_wait = scaled(matches[part->collective].wait, 1, (int64_t)matches[part->collective].ties);
  free(matches);
  note_uneven_groups(collectives, notes);
}

void collectives_free(Collectives *collectives) {
  vec_free(&collectives->parts);
  vec_free(&collectives->lengths);
  pool_free(&collectives->index);
  pool_free(&collectives->queues);
}
