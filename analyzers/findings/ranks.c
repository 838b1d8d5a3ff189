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
  int64_t step = evidence->forecast->before, waiting = 0, others_steps = 0;
  for (size_t i = 0; i < ranks->row_count; i++) {
    const Cell *row = table_row(ranks, i);
    if (row[RANKS_RANK].number == rank)
      share = or_zero(row[RANKS_STRAGGLER].number);
    else
      add_to(&waiting, or_zero(row[RANKS_WAIT].number));
  }
  vec_each (facts, &evidence->summary->traces)
    others_steps += facts->rank == rank ? 0 : facts->step_count;
  waiting = or_zero(scaled(waiting, 1, others_steps));
  add_words(&finding->title, "The others wait for rank %I", rank);
  add_words(
      &finding->evidence,
      "On average they wait in collectives for %T %S. Rank %I causes %P of all waiting, by arriving last.",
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
    add_words(&finding->advice, "Check rank %I's machine for a busy or throttled processor.", rank);
  }
  return true;
}

static const char *advice_on_collective(const Evidence *evidence, const char *name) {
  StepType type = evidence->summary->step_type;
  if (!evidence->forecast->joins_ranks)
    return "Give tracecsv the traces of all ranks, to tell a late rank from a slow network.";
  if (type != TYPE_TRAIN && type != TYPE_UNKNOWN)
    return "Split the model over fewer ranks, and run more copies of it.";
  if (contains_any(name, "allreduce|all_reduce|reducescatter|reduce_scatter"))
    return "Send less, with gradients in bfloat16 or accumulated over more batches.";
  if (contains_any(name, "allgather|all_gather") && has_span(evidence->diagnosis, "FullySharded|FSDP"))
    return "Have FSDP gather less often: keep the parameters from the forward pass for the backward one "
           "(SHARD_GRAD_OP, or reshard_after_forward=False).";
  return SUITED(evidence, .any = "Start it earlier, and wait only where its result is needed.",
                .pytorch = "Start it earlier with async_op=True, and wait only where its result is needed.");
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
  add_words(&finding->advice, advice_on_collective(evidence, worst[CULPRIT_NAME].text));
  return true;
}
