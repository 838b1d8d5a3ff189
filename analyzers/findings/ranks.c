// Findings about communication.
#include "analyzers/findings/rules.h"

// What the late rank's critical path has most of, beyond the mean of the others'. NULL if nothing.
static const char *largest_excess(const Evidence *evidence, double *excess) {
  const Table *path = evidence->path_by_rank;
  double others = (double)summary_rank_count(evidence->summary) - 1;
  char late[NUMBER_TEXT_SIZE];
  decimal_format(late, evidence->forecast->straggler, 0, '.');
  Pool names = {0};
  Vec(double) sums = {0};
  Vec(const char *) texts = {0};
  for (size_t i = 0; i < path->row_count; i++) {
    const Cell *row = table_row(path, i);
    if (row[PATH_BOUND].text == BOUND_NAMES[BOUND_COMMUNICATION])
      continue;
    uint32_t id = pool_intern_text(&names, row[PATH_NAME].text);
    vec_extend(&sums, (size_t)id + 1, 0);
    vec_extend(&texts, (size_t)id + 1, row[PATH_NAME].text);
    sums.items[id] += (double)row[PATH_TIME].number *
                      (compare_text(row[PATH_COLUMN_COUNT].text, late) == 0 ? 1 : -1 / others);
  }
  const char *name = NULL;
  *excess = 0;
  for (size_t id = 0; id < sums.count; id++) {
    name = sums.items[id] > *excess ? texts.items[id] : name;
    *excess = fmax(*excess, sums.items[id]);
  }
  pool_free(&names);
  vec_free(&sums);
  vec_free(&texts);
  return name;
}

bool find_straggler(const Evidence *evidence, Finding *finding) {
  enum { LEAST_GAIN_PCT = 5, LEAST_WAITING_PCT = 10 };
  const Table *ranks = &evidence->diagnosis->parts[PART_RANKS];
  int64_t rank = evidence->forecast->straggler, share = 0;
  if (rank == BLANK)
    return false;
  int64_t step = evidence->forecast->before,
          waiting = or_zero(scaled(table_sum(ranks, RANKS_WAIT), 1, evidence->step_count));
  for (size_t row = 0; row < ranks->row_count; row++)
    share = table_row(ranks, row)[RANKS_RANK].number == rank
                ? or_zero(table_row(ranks, row)[RANKS_STRAGGLER].number)
                : share;
  add_words(&finding->title, "The others wait for rank %I", rank);
  add_words(&finding->evidence,
            "On average a rank waits in collectives for %T %S. Rank %I causes %P of that, by arriving last.",
            (double)waiting, each_step(evidence), rank, (double)share / 100);
  double excess;
  const char *name = largest_excess(evidence, &excess);
  if (percent(finding->gain, step) < LEAST_GAIN_PCT) {
    add_words(
        &finding->evidence,
        " But the others are nearly as slow, and would mostly wait for their own hosts or for each other.");
    add_words(&finding->advice, "Speed up what all ranks do before you look at rank %I.", rank);
    return percent(waiting, step) >= LEAST_WAITING_PCT;
  }
  if (name && excess > (double)finding->gain / 4) {
    add_words(&finding->evidence, " It spends %T %S more than the others in %N.", excess, each_step(evidence),
              name);
    add_words(
        &finding->advice,
        "Find out why that is slower on rank %I: more data, work that only it does, or a slower machine.",
        rank);
  } else {
    add_words(&finding->evidence, " No single op explains it.");
    add_words(&finding->advice, "Check rank %I's machine for a busy CPU or a throttled GPU.", rank);
  }
  return true;
}

bool find_exposed_communication(const Evidence *evidence, Finding *finding) {
  const Cell *worst = culprit_at(evidence, finding->fix, 0);
  add_words(&finding->title, "Communication is not hidden behind compute");
  add_words(&finding->evidence, "Collectives are %P of the critical path. The longest are ",
            percent(path_time(evidence, BOUND_COMMUNICATION), evidence->forecast->before));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence,
            evidence->forecast->joins_ranks
                ? ". The gain is that of their transfers, without the waiting for late ranks."
                : ". Some of that may be waiting for other ranks.");
  add_words(&finding->advice,
            !evidence->forecast->joins_ranks
                ? "Give tracecsv the traces of all ranks, to tell a late rank from a slow network."
            : contains_any(worst[CULPRIT_NAME].text, "allreduce|all_reduce|reducescatter|reduce_scatter")
                ? "Send less, with gradients in bfloat16 or accumulated over more batches."
                : "Start it earlier with async_op=True, and wait only where its result is needed.");
  return true;
}
