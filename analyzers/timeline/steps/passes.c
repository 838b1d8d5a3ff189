#include "analyzers/timeline/steps/passes.h"

// The model's ops in order, with one entry for each backward pass.
typedef struct {
  const Landmarks *landmarks;
  Vec(const Landmark *) ops;
  Vec(uint64_t) signatures;
  const Landmark *end;
} Sequence;

static Sequence sequence_of(const Landmarks *landmarks, LandmarkRange range) {
  Sequence sequence = {.landmarks = landmarks, .end = range.end};
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++) {
    bool starts_backward = landmark->role == ROLE_BACKWARD &&
                           (sequence.ops.count == 0 || vec_last(&sequence.ops)->role != ROLE_BACKWARD);
    if (landmark_is_model(landmark) || starts_backward) {
      vec_push(&sequence.ops, landmark);
      vec_push(&sequence.signatures, starts_backward ? 0 : landmark_signature(landmarks, landmark));
    }
  }
  return sequence;
}

static Layer layer_at(const Sequence *sequence, size_t position) {
  return landmark_op(sequence->landmarks, sequence->ops.items[position])->layer;
}

// A module's range that holds just this pass starts it.
static void add_pass(const Sequence *sequence, size_t first, size_t end, Cores *cores) {
  LandmarkRange range = {sequence->ops.items[first],
                         end < sequence->ops.count ? sequence->ops.items[end] : sequence->end};
  int64_t next_start = range.end < sequence->end ? range.end->start : INT64_MAX;
  while (range.end[-1].role == ROLE_BREAK || range.end[-1].role == ROLE_MODULE)
    range.end--;
  if (range.begin > sequence->landmarks->list.items && range.begin[-1].role == ROLE_MODULE &&
      range.begin[-1].end <= next_start)
    range.begin--;
  vec_push(cores, core_of(range));
}

// No layer begins with a look-up of tokens, or holds a backward pass.
static bool is_surely_a_pass(const Sequence *sequence, size_t period) {
  bool has_backward = false;
  for (size_t i = 0; i < period; i++)
    has_backward |= sequence->ops.items[i]->role == ROLE_BACKWARD;
  return has_backward || layer_at(sequence, 0) == LAYER_EMBEDDING;
}

// A layer that can be stacked attends a few times, or is small and gives out the width that it takes in. A
// last softmax is a classifier's.
static bool may_be_a_layer(const Sequence *sequence, size_t period) {
  enum { MOST_WEIGHTS_IN_A_LAYER = 12, MOST_ATTENTION_IN_A_LAYER = 4, LEAST_OPS_IN_A_MODEL = 3 };
  int64_t width_in = BLANK, width_out = BLANK;
  size_t weights = 0, plain_ops = 0, attention = 0;
  for (size_t i = 0; i < period; i++) {
    const OpInfo *op = landmark_op(sequence->landmarks, sequence->ops.items[i]);
    Shape weight = landmark_weight(sequence->landmarks, sequence->ops.items[i]);
    weights += op_has_weight(op);
    plain_ops += op->role == ROLE_MODEL;
    attention += op->layer == LAYER_ATTENTION && i + 1 < period;
    if (weight.rank >= 2) {
      width_in = width_in == BLANK ? weight.sizes[!op->is_transposed] : width_in;
      width_out = weight.sizes[op->is_transposed];
    }
  }
  if (attention > 0 && attention <= MOST_ATTENTION_IN_A_LAYER && layer_at(sequence, 0) != LAYER_CONVOLUTION)
    return true;
  if (plain_ops == 0 || weights > MOST_WEIGHTS_IN_A_LAYER)
    return false;
  if (weights > 1 && width_in != BLANK)
    return width_in == width_out;
  return period < LEAST_OPS_IN_A_MODEL || layer_at(sequence, period - 1) != LAYER_PRODUCT;
}

static bool has_break_before(const Sequence *sequence, size_t position) {
  return landmarks_count((LandmarkRange){sequence->ops.items[position - 1], sequence->ops.items[position]},
                         ROLE_BREAK) > 0;
}

// The multiple of a layer's period at which, and only at which, an input is made or a result is taken; or 0.
static size_t period_of_breaks(const Sequence *sequence, size_t period) {
  size_t count = sequence->ops.count, first = period;
  while (first < count && !has_break_before(sequence, first))
    first += period;
  for (size_t position = first; position < count; position += period)
    if (has_break_before(sequence, position) != (position % first == 0))
      return 0;
  return first < count && count % first == 0 ? first : 0;
}

static bool find_equal_passes(const Sequence *sequence, size_t period, Cores *cores) {
  size_t count = sequence->ops.count;
  if (2 * period > count)
    return false;
  if (!is_surely_a_pass(sequence, period)) {
    if (count % period != 0)
      return false;
    period = may_be_a_layer(sequence, period) ? period_of_breaks(sequence, period) : period;
  }
  for (size_t first = 0; period > 0 && first < count; first += period) {
    add_pass(sequence, first, min_size(first + period, count), cores);
    vec_last(cores).is_partial = first + period > count;
  }
  return period > 0;
}

static bool repeats_ending(const Sequence *sequence, size_t position, size_t length) {
  const uint64_t *signatures = sequence->signatures.items;
  return position + length <= sequence->ops.count &&
         memcmp(signatures + position, signatures + sequence->ops.count - length,
                length * sizeof *signatures) == 0;
}

// Generation ends in equal passes, which each begin with a look-up. What stands between their runs, such as
// an encoder with the first token's pass, is one step. Equal requests repeat too, at the longer `period`.
static bool find_decoding_passes(const Sequence *sequence, size_t period, Cores *cores) {
  enum { MOST_LOOK_UPS_IN_A_PASS = 64 };
  size_t count = sequence->ops.count, length = 0, look_ups = 0;
  for (size_t tried = 1; !length && 2 * tried <= period && look_ups < MOST_LOOK_UPS_IN_A_PASS; tried++) {
    if (layer_at(sequence, count - tried) == LAYER_EMBEDDING) {
      look_ups++;
      length = tried > look_ups && repeats_ending(sequence, count - 2 * tried, tried) ? tried : 0;
    }
  }
  for (size_t first = 0, position = 0; length > 0 && position < count;) {
    if (!repeats_ending(sequence, position, length)) {
      position++;
      continue;
    }
    if (first < position)
      add_pass(sequence, first, position, cores);
    add_pass(sequence, position, position + length, cores);
    first = position += length;
  }
  return length > 0;
}

bool find_passes(const Landmarks *landmarks, LandmarkRange range, Cores *cores) {
  Sequence sequence = sequence_of(landmarks, range);
  size_t period = shortest_period(sequence.signatures.items, sequence.ops.count);
  bool found =
      landmarks->is_one_loop && sequence.ops.count > 1 &&
      (find_decoding_passes(&sequence, period, cores) || find_equal_passes(&sequence, period, cores));
  vec_free(&sequence.ops);
  vec_free(&sequence.signatures);
  return found;
}
