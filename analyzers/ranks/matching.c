#include "analyzers/ranks/matching.h"

#include "analyzers/ranks/clocks.h"
#include "analyzers/ranks/waits.h"

// Who waits in a collective with a root shows only in the times, so those are matched by them.
static bool is_numbered(const CollectivePart *part) {
  return part->record[COLLECTIVE_SEQUENCE].number >= 0 && part->record[COLLECTIVE_GROUP].text &&
         !operation_has_root(part->operation);
}

// Coalesced collectives may run several kernels under one number.
static void match_by_number(Collectives *collectives, const Rows *positions) {
  Pool sets = {0}, repeats = {0};
  Vec(int64_t) seen = {0};
  vec_each (position, positions) {
    CollectivePart *part = &collectives->parts.items[*position];
    int64_t key[] = {part->series, part->record[COLLECTIVE_SEQUENCE].number, part->member};
    uint32_t repeat = pool_intern(&repeats, key, sizeof key);
    vec_extend(&seen, (size_t)repeat + 1, 0);
    key[2] = seen.items[repeat]++;
    part->set = (uint32_t)collectives->set_count + pool_intern(&sets, key, sizeof key);
  }
  collectives->set_count += pool_count(&sets);
  pool_free(&sets);
  pool_free(&repeats);
  vec_free(&seen);
}

// `first` ends no later than `other`. `following` is the next part of its member, or NULL.
static bool are_partners(const CollectivePart *first, const CollectivePart *following,
                         const CollectivePart *other) {
  if (other->start > first->end + CLOCK_SLACK)
    return false;
  if (!first->record[COLLECTIVE_DEVICE].text)
    return true; // a thread of the host may be held up, so its end tells little
  // Parts that only touch are one collective if it is over at once. Else the second is the next collective.
  if (other->start > first->end - CLOCK_SLACK && other->end - first->end > 2 * (int64_t)CLOCK_SLACK)
    return false;
  // Kernels of other groups may run at the same time, and a root leaves early.
  bool may_be_stranger = !first->record[COLLECTIVE_GROUP].text || operation_has_root(first->operation);
  if (may_be_stranger && !parts_end_together(first, other))
    return false;
  bool fits_following_better = following && following->start >= first->end &&
                               following->start <= other->end &&
                               llabs(following->end - other->end) < other->end - first->end;
  return !fits_following_better;
}

typedef Vec(Queue) Queues;

// Each round, the part that ends first takes its partners off the fronts of the other members' queues.
static void match_series(Collectives *collectives, Queues *queues) {
  CollectivePart *parts = collectives->parts.items;
  while (queues->count > 1) {
    Queue *earliest = queues->items;
    vec_each (queue, queues)
      earliest = parts[*queue->next].end < parts[*earliest->next].end ? queue : earliest;
    const CollectivePart *first = &parts[*earliest->next],
                         *following = earliest->next + 1 < earliest->end ? &parts[earliest->next[1]] : NULL;
    size_t kept = 0;
    vec_each (queue, queues) {
      if (queue == earliest || are_partners(first, following, &parts[*queue->next]))
        parts[*queue->next++].set = (uint32_t)collectives->set_count;
      if (queue->next < queue->end)
        queues->items[kept++] = *queue;
    }
    queues->count = kept;
    collectives->set_count++;
  }
}

static void match_by_time(Collectives *collectives, Rows *positions) {
  const CollectivePart *parts = collectives->parts.items;
  sort_into_queues(collectives, positions);
  Queues queues = {0};
  for (Queue rest = {positions->items, positions->items + positions->count}; rest.next < rest.end;) {
    uint32_t series = parts[*rest.next].series;
    queues.count = 0;
    while (rest.next < rest.end && parts[*rest.next].series == series)
      vec_push(&queues, take_queue(collectives, &rest));
    match_series(collectives, &queues);
  }
  vec_free(&queues);
}

static void note_unmatched(const Collectives *collectives, Notes *notes) {
  size_t all = 0, unmatched = 0;
  vec_each (part, &collectives->parts) {
    bool needs_partner = part->operation != OPERATION_SEND_OR_RECEIVE && !operation_has_root(part->operation);
    all += needs_partner;
    unmatched += needs_partner && part->set == NONE;
  }
  if (unmatched > 0 && unmatched < all)
    notes_add(
        notes,
        "%zu of the ranks' %zu collectives have no partner in another trace, so their waits are left out",
        unmatched, all);
}

void collectives_match(Collectives *collectives, const Summary *summary, Notes *notes) {
  collectives_init(collectives, summary);
  int64_t offset = collectives_align_clocks(collectives);
  Rows numbered = {0}, others = {0};
  for (uint32_t position = 0; position < collectives->parts.count; position++)
    if (collectives->parts.items[position].operation != OPERATION_SEND_OR_RECEIVE)
      vec_push(is_numbered(&collectives->parts.items[position]) ? &numbered : &others, position);
  match_by_number(collectives, &numbered);
  if (others.count > 0)
    match_by_time(collectives, &others);
  if (others.count > 0 && offset > 0)
    notes_add(notes,
              "the ranks' clocks differ by up to %.3f ms, and were aligned by the ends of their collectives",
              (double)offset / 1e6);
  vec_free(&numbered);
  vec_free(&others);
  collectives_find_waits(collectives);
  note_unmatched(collectives, notes);
}
