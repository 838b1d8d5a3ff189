// In one process group, the nth collective of a step is the same on every rank. That guess is wrong where a
// trace starts late, so it only serves to propose an offset, which has to fit far better than none.
#include "analyzers/ranks/clocks.h"

// A part, and the one that an earlier member has in its place.
typedef struct {
  uint32_t part, partner;
  Queue partners; // the partner's
} Guess;

typedef Vec(Guess) Guesses;

static bool tells_the_time(const CollectivePart *part) {
  return part->record[COLLECTIVE_GROUP].text && part->operation != OPERATION_SEND_OR_RECEIVE &&
         !operation_has_root(part->operation);
}

static void guess_partners(const Collectives *collectives, const Rows *sorted, Guesses *by_member) {
  const CollectivePart *parts = collectives->parts.items;
  Pool places = {0};
  Guesses first_in_place = {0};
  for (Queue rest = {sorted->items, sorted->items + sorted->count}; rest.next < rest.end;) {
    Queue queue = take_queue(collectives, &rest);
    int64_t step = BLANK, nth = 0;
    for (const uint32_t *position = queue.next; position < queue.end; position++, nth++) {
      const CollectivePart *part = &parts[*position];
      nth = part->record[COLLECTIVE_STEP].number == step ? nth : 0;
      step = part->record[COLLECTIVE_STEP].number;
      int64_t key[] = {part->series, step, nth};
      uint32_t place = pool_intern(&places, key, sizeof key);
      vec_extend(&first_in_place, (size_t)place + 1, (Guess){NONE, *position, queue});
      Guess guess = first_in_place.items[place];
      guess.part = *position;
      if (parts[guess.partner].member != part->member)
        vec_push(&by_member[part->member], guess);
    }
  }
  pool_free(&places);
  vec_free(&first_in_place);
}

static bool has_partner_in(const CollectivePart *parts, const CollectivePart *part, Queue queue) {
  const uint32_t *low = queue.next, *high = queue.end;
  while (low < high) {
    const uint32_t *middle = low + (high - low) / 2;
    if (parts[*middle].end < part->end)
      low = middle + 1;
    else
      high = middle;
  }
  return (low < queue.end && parts_end_together(part, &parts[*low])) ||
         (low > queue.next && parts_end_together(part, &parts[low[-1]]));
}

static int64_t median_offset(const CollectivePart *parts, const Guesses *guesses) {
  int64_t *offsets = NEW_ARRAY(int64_t, guesses->count);
  for (size_t i = 0; i < guesses->count; i++)
    offsets[i] = parts[guesses->items[i].partner].end - parts[guesses->items[i].part].end;
  uint32_t *order = rows_in_order(guesses->count);
  sort_rows_by(order, guesses->count, offsets);
  int64_t median = offsets[order[guesses->count / 2]];
  free(order);
  free(offsets);
  return median;
}

static int64_t offset_of(const CollectivePart *parts, const Guesses *guesses) {
  if (guesses->count == 0)
    return 0;
  int64_t offset = median_offset(parts, guesses);
  size_t fit_as_stamped = 0, fit_shifted = 0;
  vec_each (guess, guesses) {
    CollectivePart part = parts[guess->part];
    fit_as_stamped += has_partner_in(parts, &part, guess->partners);
    part_shift(&part, offset);
    fit_shifted += parts_end_together(&part, &parts[guess->partner]);
  }
  return 2 * fit_shifted > guesses->count && fit_shifted > 2 * fit_as_stamped ? offset : 0;
}

int64_t collectives_align_clocks(Collectives *collectives) {
  CollectivePart *parts = collectives->parts.items;
  Rows sorted = {0}, *parts_of = NEW_ZEROED(Rows, collectives->member_count);
  for (uint32_t position = 0; position < collectives->parts.count; position++) {
    vec_push(&parts_of[parts[position].member], position);
    if (tells_the_time(&parts[position]))
      vec_push(&sorted, position);
  }
  sort_into_queues(collectives, &sorted);
  Guesses *guesses = NEW_ZEROED(Guesses, collectives->member_count);
  if (sorted.count > 0)
    guess_partners(collectives, &sorted, guesses);
  int64_t largest = 0;
  for (size_t member = 0; member < collectives->member_count; member++) {
    int64_t offset = offset_of(parts, &guesses[member]);
    vec_each (position, &parts_of[member])
      part_shift(&parts[*position], offset);
    largest = max_i64(largest, llabs(offset));
    vec_free(&guesses[member]);
    vec_free(&parts_of[member]);
  }
  free(guesses);
  free(parts_of);
  vec_free(&sorted);
  return largest;
}
