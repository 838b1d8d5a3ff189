#include "analyzers/timeline/steps/types.h"

#include "analyzers/classify/step_names.h"

static StepType type_of_both(StepType a, StepType b) {
  return a == TYPE_UNKNOWN || a == b ? b : b == TYPE_UNKNOWN ? a : TYPE_MIXED;
}

static bool describe_by_server(const Landmarks *landmarks, LandmarkRange range, Step *step) {
  bool found = false;
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++) {
    ServerStep named;
    if (landmark->role == ROLE_SERVER_STEP &&
        server_step_parse(trace_text(landmarks->trace, landmarks->trace->host.name[landmark->row]), &named)) {
      found = true;
      step->type = type_of_both(step->type, named.type);
      step->batch_size = max_i64(step->batch_size, named.batch_size);
      add_recorded(&step->tokens, named.tokens);
    }
  }
  return found;
}

typedef struct {
  int64_t batch_size, tokens;
} Batch;

// A linear layer's input of three sizes may begin with the batch or with the sequence, and a bare product may
// have the two flattened, so neither tells.
static Batch batch_of(const Landmarks *landmarks, const Landmark *landmark) {
  const OpInfo *op = landmark_op(landmarks, landmark);
  Shape data = landmark_data(landmarks, landmark);
  if (op->layer == LAYER_EMBEDDING && data.rank == 2)
    return (Batch){data.sizes[0], scaled(data.sizes[0], data.sizes[1], 1)};
  bool is_linear = op->layer == LAYER_PRODUCT && op_has_weight(op) && !op->is_transposed;
  bool tells = (op->layer == LAYER_CONVOLUTION && data.rank > 2) || (is_linear && data.rank == 2);
  return (Batch){tells ? data.sizes[0] : BLANK, BLANK};
}

// The batch is the most that the first layer takes in a pass, added up over the micro-batches of the first
// update.
static void describe_input(const Landmarks *landmarks, const Landmark *first, const Landmark *end,
                           Step *step) {
  const uint32_t *name = landmarks->trace->host.name;
  uint64_t signature = landmark_signature(landmarks, first);
  for (const Landmark *landmark = first; landmark < end && landmark->role != ROLE_UPDATE;) {
    Batch most = {BLANK, BLANK};
    do {
      if (name[landmark->row] == name[first->row] && landmark_signature(landmarks, landmark) == signature) {
        Batch batch = batch_of(landmarks, landmark);
        most = (Batch){max_i64(most.batch_size, batch.batch_size), max_i64(most.tokens, batch.tokens)};
      }
    } while (++landmark < end && landmark->role != ROLE_BACKWARD && landmark->role != ROLE_UPDATE);
    add_recorded(&step->batch_size, most.batch_size);
    add_recorded(&step->tokens, most.tokens);
  }
}

// A language model that looks up one token for each sequence is decoding. A step that the user marked may
// hold a whole generation; a found one is a single pass.
static StepType type_of_inference(const Landmarks *landmarks, const Landmark *first, const Landmark *end,
                                  bool may_hold_several) {
  if (landmark_op(landmarks, first)->layer != LAYER_EMBEDDING)
    return TYPE_EVAL;
  uint64_t signature = landmark_signature(landmarks, first);
  bool has_attention = false, has_token = false, has_prompt = false;
  for (const Landmark *landmark = first; landmark < end; landmark++) {
    Layer layer = landmark_op(landmarks, landmark)->layer;
    has_attention |= layer == LAYER_ATTENTION;
    if (landmark == first || (may_hold_several && layer == LAYER_EMBEDDING &&
                              landmark_signature(landmarks, landmark) == signature)) {
      Shape indices = landmark_data(landmarks, landmark);
      *(indices.rank == 2 && indices.sizes[1] == 1 ? &has_token : &has_prompt) = true;
    }
  }
  return !has_attention || !has_token ? TYPE_EVAL : has_prompt ? TYPE_MIXED : TYPE_DECODE;
}

// Lightning's steps begin after a forward pass, so the ops that come first need not be the model's first.
static const Landmark *first_layer(const Landmarks *landmarks, LandmarkRange range) {
  const Landmark *first = NULL;
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++) {
    if (landmark->role != ROLE_MODEL)
      continue;
    if (op_has_weight(landmark_op(landmarks, landmark)))
      return landmark;
    first = first ? first : landmark;
  }
  return first;
}

static void describe_step(const Landmarks *landmarks, LandmarkRange range, StepRule rule, Step *step) {
  const Landmark *first = first_layer(landmarks, range);
  step->first_op = first ? first->row : NONE;
  if (describe_by_server(landmarks, range, step))
    return;
  if (landmarks_count(range, ROLE_BACKWARD) > 0)
    step->type = TYPE_TRAIN;
  else if (first)
    step->type = type_of_inference(landmarks, first, range.end, rule != STEPS_OF_PASSES);
  if (first && step->type != TYPE_MIXED)
    describe_input(landmarks, first, range.end, step);
}

void describe_steps(const Landmarks *landmarks, Steps *steps) {
  const Landmark *next = landmarks->list.items, *end = next + landmarks->list.count;
  bool decodes = false;
  vec_each (step, &steps->list) {
    while (next < end && next->start < step->start)
      next++;
    LandmarkRange range = {next, next};
    while (next < end && next->start < step->end)
      range.end = ++next;
    describe_step(landmarks, range, steps->rule, step);
    decodes |= step->type == TYPE_DECODE;
  }
  vec_each (step, &steps->list)
    if (decodes && step->type == TYPE_EVAL)
      step->type = TYPE_PREFILL;
}
