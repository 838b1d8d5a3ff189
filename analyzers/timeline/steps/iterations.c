#include "analyzers/timeline/steps/iterations.h"

#include "analyzers/timeline/steps/passes.h"
#include "base/median.h"

typedef Vec(LandmarkRange) Ranges;

static LandmarkRange all_of(const Landmarks *landmarks) {
  return (LandmarkRange){landmarks->list.items, landmarks->list.items + landmarks->list.count};
}

static size_t count_model_ops(LandmarkRange range) {
  return landmarks_count(range, ROLE_MODEL) + landmarks_count(range, ROLE_COMPILED);
}

// From the start of the range up to the first fetch that follows some work. Fetches in a row are thus one.
static LandmarkRange first_batch(LandmarkRange range) {
  const Landmark *end = range.begin;
  for (bool has_work = false; end < range.end && !(has_work && end->role == ROLE_FETCH); end++)
    has_work |= landmark_is_model(end) || end->role == ROLE_BACKWARD;
  return (LandmarkRange){range.begin, end};
}

void find_iterations_by_fetches(const Landmarks *landmarks, Cores *cores) {
  LandmarkRange rest = all_of(landmarks);
  while (rest.begin < rest.end && rest.begin->role != ROLE_FETCH)
    rest.begin++;
  for (LandmarkRange batch; rest.begin < rest.end; rest.begin = batch.end) {
    batch = first_batch(rest);
    if (count_model_ops(batch) > 0)
      vec_push(cores, core_of(batch));
  }
}

// A round ends with an update, any others that follow with no backward work between, and their zero_grad.
static Ranges find_rounds(LandmarkRange all) {
  bool has_backward = landmarks_count(all, ROLE_BACKWARD) > 0, has_new_gradients = true;
  Ranges rounds = {0};
  for (const Landmark *landmark = all.begin; landmark < all.end; landmark++) {
    has_new_gradients |= landmark->role == ROLE_BACKWARD || !has_backward;
    if (landmark->role == ROLE_UPDATE && has_new_gradients)
      vec_push(&rounds, (LandmarkRange){rounds.count ? vec_last(&rounds).end : all.begin, landmark});
    has_new_gradients &= landmark->role != ROLE_UPDATE;
    bool follows_update = rounds.count > 0 && vec_last(&rounds).end == landmark;
    if (landmark->role == ROLE_UPDATE || (landmark->role == ROLE_ZERO_GRAD && follows_update))
      vec_last(&rounds).end = landmark + 1;
  }
  return rounds;
}

// Of the round's last backward pass, so that the number of micro-batches does not matter.
static uint64_t backward_signature(const Landmarks *landmarks, LandmarkRange round) {
  uint64_t signature = 0;
  for (const Landmark *landmark = round.end; landmark-- > round.begin;) {
    if (landmark->role == ROLE_BACKWARD)
      signature = hash_mix(signature, landmarks->trace->host.name[landmark->row]);
    else if (signature && (landmark->role == ROLE_SEED || landmark_is_model(landmark)))
      break;
  }
  return signature;
}

// Networks that are updated in turn, as a GAN's are, make one iteration. The recording may begin inside the
// first round.
static Ranges join_rounds(const Landmarks *landmarks, const Ranges *rounds) {
  size_t count = rounds->count, period = 1, skipped = 0;
  uint64_t *signatures = NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++)
    signatures[i] = backward_signature(landmarks, rounds->items[i]);
  for (size_t skip = min_size(count, 2); skip-- > 0;) {
    size_t found = shortest_period(signatures + skip, count - skip);
    if (2 * found <= count - skip || (count == 2 && skip == 0))
      period = found, skipped = skip;
  }
  Ranges iterations = {0};
  for (size_t i = 0; i < count; i++) {
    if (i <= skipped || (i - skipped) % period == 0)
      vec_push(&iterations, rounds->items[i]);
    vec_last(&iterations).end = rounds->items[i].end;
  }
  free(signatures);
  return iterations;
}

// Autograd numbers its nodes as the forward ops make them. Empty where the trace has no such numbers.
static Range sequence_numbers(const Landmarks *landmarks, LandmarkRange range, OpRole role) {
  Range numbers = {INT64_MAX, INT64_MIN};
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++) {
    int64_t number =
        landmark->role == role ? events_arg(&landmarks->trace->host, ARG_SEQUENCE, landmark->row) : -1;
    if (number >= 0)
      numbers = (Range){min_i64(numbers.first, number), max_i64(numbers.last, number)};
  }
  return numbers;
}

// Whether no gradient comes of the ops. `first_node` is the earliest that the next backward pass visits.
static bool is_evaluation(const Landmarks *landmarks, LandmarkRange range, int64_t first_node) {
  return count_model_ops(range) > 0 && landmarks_count(range, ROLE_BACKWARD) == 0 &&
         sequence_numbers(landmarks, range, ROLE_MODEL).last <= first_node;
}

// Adds the batches that come before the training, and returns the rest.
static LandmarkRange add_evaluated_batches(const Landmarks *landmarks, LandmarkRange range, Cores *cores) {
  int64_t first_node = sequence_numbers(landmarks, range, ROLE_BACKWARD).first;
  for (LandmarkRange batch; (batch = first_batch(range)).end < range.end; range.begin = batch.end) {
    if (!is_evaluation(landmarks, batch, first_node))
      break;
    if (landmarks_count(batch, ROLE_FETCH) > 0)
      vec_push(cores, core_of(batch));
  }
  return range;
}

static void add_evaluation(const Landmarks *landmarks, LandmarkRange range, Cores *cores) {
  if (!find_passes(landmarks, range, cores))
    vec_push(cores, core_of(range));
}

// With no loader, evaluation or a roll-out shows as at least twice the usual number of model ops. Adds the
// surplus, and returns the rest.
static LandmarkRange add_surplus(const Landmarks *landmarks, LandmarkRange range, size_t usual,
                                 Cores *cores) {
  size_t count = count_model_ops(range);
  if (usual == 0 || count < 2 * usual)
    return range;
  LandmarkRange surplus = {range.begin, range.begin};
  for (; count > usual; surplus.end++)
    count -= landmark_is_model(surplus.end);
  if (!is_evaluation(landmarks, surplus, sequence_numbers(landmarks, range, ROLE_BACKWARD).first))
    return range;
  add_evaluation(landmarks, surplus, cores);
  return (LandmarkRange){surplus.end, range.end};
}

// After the last update. Ops that build a graph are a training step that the recording cut off.
static void add_last_evaluation(const Landmarks *landmarks, LandmarkRange range, size_t usual, Cores *cores) {
  range = add_evaluated_batches(landmarks, range, cores);
  if (!is_evaluation(landmarks, range, sequence_numbers(landmarks, range, ROLE_MODEL).first))
    return;
  if (landmarks_count(range, ROLE_FETCH) > 0)
    vec_push(cores, core_of(range));
  else if (usual > 0 && 2 * count_model_ops(range) >= usual)
    add_evaluation(landmarks, range, cores);
}

// The number of model ops that over half of the iterations have, or 0.
static size_t usual_model_ops(const Ranges *iterations) {
  Numbers counts = {0};
  vec_each (iteration, iterations)
    vec_push(&counts, (int64_t)count_model_ops(*iteration));
  int64_t median = lower_median(&counts);
  size_t sharing = 0;
  vec_each (count, &counts)
    sharing += *count == median;
  vec_free(&counts);
  return 2 * sharing > iterations->count ? (size_t)median : 0;
}

static size_t count_work(LandmarkRange range) {
  return count_model_ops(range) + landmarks_count(range, ROLE_BACKWARD);
}

// Where most iterations do the same, a first or last one that does less than any other is cut off.
static bool is_partial(const Ranges *iterations, const LandmarkRange *iteration, size_t usual_ops) {
  if (usual_ops == 0 || iterations->count < 3 ||
      (iteration != iterations->items && iteration != &vec_last(iterations)))
    return false;
  size_t work = count_work(*iteration);
  for (size_t i = 1; i + 1 < iterations->count; i++)
    if (count_work(iterations->items[i]) <= work)
      return false;
  return true;
}

void find_iterations_by_updates(const Landmarks *landmarks, Cores *cores) {
  LandmarkRange all = all_of(landmarks);
  Ranges rounds = find_rounds(all), iterations = join_rounds(landmarks, &rounds);
  size_t usual_ops = usual_model_ops(&iterations);
  vec_each (iteration, &iterations) {
    LandmarkRange training = add_evaluated_batches(landmarks, *iteration, cores);
    training = add_surplus(landmarks, training, usual_ops, cores);
    vec_push(cores, core_of(training));
    vec_last(cores).is_partial = is_partial(&iterations, iteration, usual_ops);
  }
  if (iterations.count > 0)
    add_last_evaluation(landmarks, (LandmarkRange){vec_last(&iterations).end, all.end}, usual_ops, cores);
  vec_free(&rounds);
  vec_free(&iterations);
}
