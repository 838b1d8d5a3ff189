#include "analyzers/ranks/parts.h"

static uint32_t member_of(Pool *members, const CollectivePart *part) {
  Cell key[] = {{.number = (int64_t)part->run}, {.number = part->rank}, part->record[COLLECTIVE_DEVICE]};
  return pool_intern(members, key, sizeof key);
}

// Each rank of an all-to-all sends as much as it likes.
static uint32_t series_of(Pool *series, const CollectivePart *part) {
  const Cell *record = part->record;
  Cell key[] = {
      {.number = (int64_t)part->run},
      record[COLLECTIVE_GROUP],
      record[COLLECTIVE_MEMBERS],
      record[COLLECTIVE_NAME],
      {.number = part->operation == OPERATION_ALL_TO_ALL ? BLANK : record[COLLECTIVE_BYTES].number}};
  return pool_intern(series, key, sizeof key);
}

static int64_t within_time_limit(int64_t time) {
  return max_i64(-TIME_LIMIT, min_i64(time, TIME_LIMIT));
}

static void count_devices(Collectives *collectives) {
  Pool processes = {0};
  Vec(int64_t) counts = {0};
  uint32_t *process_of_member = NEW_ZEROED(uint32_t, collectives->member_count), members_seen = 0;
  vec_reserve(&counts, 1);
  vec_each (part, &collectives->parts) {
    if (part->member < members_seen)
      continue;
    int64_t key[] = {(int64_t)part->run, part->rank};
    process_of_member[members_seen++] = pool_intern(&processes, key, sizeof key);
    vec_extend(&counts, pool_count(&processes), 0);
    counts.items[process_of_member[part->member]]++;
  }
  vec_each (part, &collectives->parts)
    part->devices = counts.items[process_of_member[part->member]];
  pool_free(&processes);
  vec_free(&counts);
  free(process_of_member);
}

void collectives_init(Collectives *collectives, const Summary *summary) {
  const Table *records = &summary->records[RECORDS_OF_COLLECTIVES];
  Pool members = {0}, series = {0};
  *collectives = (Collectives){0};
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *record = table_row(records, i);
    const TraceFacts *facts = summary_trace_of(summary, RECORDS_OF_COLLECTIVES, record);
    CollectivePart part = {.record = record,
                           .run = facts->origin.run,
                           .rank = facts->rank,
                           .operation = operation_of_name(record[COLLECTIVE_OPERATION].text),
                           .start = within_time_limit(record[COLLECTIVE_START].number),
                           .set = NONE,
                           .transfer = within_time_limit(or_zero(record[COLLECTIVE_DURATION].number)),
                           .wait = BLANK};
    part.end = part.start + part.transfer;
    part.member = member_of(&members, &part);
    part.series = series_of(&series, &part);
    vec_push(&collectives->parts, part);
  }
  collectives->member_count = pool_count(&members);
  count_devices(collectives);
  pool_free(&members);
  pool_free(&series);
}

void collectives_free(Collectives *collectives) {
  vec_free(&collectives->parts);
}

void part_shift(CollectivePart *part, int64_t offset) {
  int64_t duration = part->end - part->start;
  part->start = within_time_limit(part->start + within_time_limit(offset));
  part->end = part->start + duration;
}

// No part ends before the last has arrived, and none outlasts another by more than the transfer takes.
bool parts_end_together(const CollectivePart *a, const CollectivePart *b) {
  return llabs(a->end - b->end) <= min_i64(a->end - a->start, b->end - b->start) + CLOCK_SLACK;
}

static inline bool is_earlier_in_queues(const void *parts, uint32_t first, uint32_t second) {
  const CollectivePart *a = (const CollectivePart *)parts + first,
                       *b = (const CollectivePart *)parts + second;
  if (a->series != b->series)
    return a->series < b->series;
  if (a->member != b->member)
    return a->member < b->member;
  // Streams agree across ranks on the order of the ends. Threads of the host start in order, but may end
  // late.
  return a->record[COLLECTIVE_DEVICE].text ? a->end < b->end : a->start < b->start;
}

void sort_into_queues(const Collectives *collectives, Rows *positions) {
  sort_rows(positions->items, positions->count, is_earlier_in_queues, collectives->parts.items);
}

Queue take_queue(const Collectives *collectives, Queue *rest) {
  const CollectivePart *parts = collectives->parts.items, *first = &parts[*rest->next];
  Queue queue = {rest->next, rest->next};
  while (queue.end < rest->end && parts[*queue.end].series == first->series &&
         parts[*queue.end].member == first->member)
    queue.end++;
  rest->next = queue.end;
  return queue;
}
