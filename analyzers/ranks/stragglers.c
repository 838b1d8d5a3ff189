#include "analyzers/ranks/stragglers.h"

static const double STRAGGLER_TIMES_FAIR_SHARE = 1.5, LEAST_SHARE_OF_STEPS = 0.01;

static uint32_t position_of(RankWaits *waits, Pool *index, int64_t rank) {
  uint32_t position = pool_intern(index, &rank, sizeof rank);
  vec_extend(&waits->ranks, (size_t)position + 1, (RankWait){rank, BLANK, BLANK, BLANK});
  return position;
}

// Runs add up, but the devices of one rank wait side by side.
static void add_up(RankWaits *waits, Pool *index, const Collectives *collectives) {
  vec_each (part, &collectives->parts) {
    if (part->set == NONE)
      continue;
    uint32_t position = position_of(waits, index, part->rank);
    RankWait *rank = &waits->ranks.items[position];
    add_recorded(&rank->wait, scaled(part->wait, 1, part->devices));
    add_recorded(&rank->caused_wait, scaled(part->caused_wait, 1, part->devices));
  }
}

static bool stands_out(const RankWaits *waits, double elapsed) {
  double share = (double)waits->blamed->share / 10000;
  return share * (double)waits->matched_ranks >= STRAGGLER_TIMES_FAIR_SHARE &&
         (double)waits->blamed->caused_wait >= LEAST_SHARE_OF_STEPS * elapsed && !waits->lacks_most_ranks;
}

RankWaits rank_waits(const Collectives *collectives, const Summary *summary) {
  RankWaits waits = {0};
  Pool index = {0};
  double elapsed = 0;
  vec_each (facts, &summary->traces) {
    position_of(&waits, &index, facts->rank);
    waits.world_size = max_i64(waits.world_size, facts->world_size);
    elapsed += (double)or_zero(facts->elapsed);
  }
  add_up(&waits, &index, collectives);
  pool_free(&index);
  waits.lacks_most_ranks = 2 * (int64_t)waits.ranks.count < waits.world_size;
  int64_t all_waiting = 0;
  vec_each (rank, &waits.ranks)
    add_to(&all_waiting, or_zero(rank->caused_wait));
  vec_each (rank, &waits.ranks) {
    waits.matched_ranks += rank->wait != BLANK;
    rank->share = percent_of(rank->caused_wait, all_waiting);
    if (rank->share > (waits.blamed ? waits.blamed->share : 0))
      waits.blamed = rank;
  }
  waits.straggler = waits.blamed && stands_out(&waits, elapsed) ? waits.blamed : NULL;
  return waits;
}
