#include "analyzers/timeline/steps/landmarks.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"

#define ROLE_BIT(role) (1U << (role))

void landmarks_needs(TraceNeeds *needs) {
  needs->args |= ARG_BIT(ARG_SHAPES) | ARG_BIT(ARG_SEQUENCE);
}

// The roles that count for nothing inside a span of each role.
static unsigned hidden_by(OpRole role) {
  static const unsigned HIDDEN[] = {[ROLE_FETCH] = ~0U,
                                    [ROLE_MODULE] = ROLE_BIT(ROLE_MODULE),
                                    [ROLE_MODEL] = ROLE_BIT(ROLE_MODULE) | ROLE_BIT(ROLE_MODEL) |
                                                   ROLE_BIT(ROLE_SEED) | ROLE_BIT(ROLE_BREAK),
                                    [ROLE_COMPILED] = ROLE_BIT(ROLE_MODULE) | ROLE_BIT(ROLE_COMPILED) |
                                                      ROLE_BIT(ROLE_BREAK),
                                    [ROLE_BACKWARD] = ~0U,
                                    [ROLE_BACKWARD_TAIL] = ~0U,
                                    [ROLE_UPDATE] = ROLE_BIT(ROLE_UPDATE),
                                    [ROLE_ZERO_GRAD] = ~0U,
                                    [ROLE_BREAK] = ROLE_BIT(ROLE_BREAK),
                                    [ROLE_SERVER_STEP] = ROLE_BIT(ROLE_SERVER_STEP)};
  return HIDDEN[role];
}

typedef Vec(Landmark) LandmarkList;

static const OpInfo *describe_names(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  OpInfo *op_of_name = TIMELINE_NEW(timeline, OpInfo, pool_count(&trace->strings));
  bool *is_span_name = NEW_ZEROED(bool, pool_count(&trace->strings));
  for (size_t row = 0; row < trace->host.count; row++)
    is_span_name[trace->host.name[row]] = true;
  for (uint32_t id = 0; id < pool_count(&trace->strings); id++)
    if (is_span_name[id])
      op_of_name[id] = op_info(trace_text(trace, id));
  free(is_span_name);
  return op_of_name;
}

// A captured op takes no time in a replay, but must still end after all that it holds.
static int64_t end_of(const Events *host, const uint32_t *parent, uint32_t row) {
  if (host->duration[row] > 0)
    return events_end(host, row);
  uint32_t last = row;
  while (last + 1 < host->count && parent[last + 1] != NONE && parent[last + 1] >= row)
    last++;
  return host->start[last] + 1;
}

// By thread, then start.
static LandmarkList collect(Timeline *timeline, const OpInfo *op_of_name) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  uint16_t *hidden = NEW_ARRAY(uint16_t, host->count);
  LandmarkList found = {0};
  for (uint32_t row = 0; row < host->count; row++) {
    OpRole role = op_of_name[host->name[row]].role;
    unsigned outer = parent[row] == NONE ? 0 : hidden[parent[row]];
    hidden[row] = (uint16_t)(outer | hidden_by(role));
    if (role != ROLE_NONE && !(outer & ROLE_BIT(role)))
      vec_push(&found, (Landmark){host->start[row], end_of(host, parent, row), row, role});
  }
  free(hidden);
  return found;
}

typedef struct {
  uint32_t thread;
  size_t loops, model_ops; // the first counts updates and a server's steps
} ThreadCensus;

// The thread that drives the loop. `model_ops` gets those of all threads.
static ThreadCensus find_main_thread(const Events *host, const LandmarkList *found, size_t *model_ops) {
  ThreadCensus main = {NONE, 0, 0}, current = main;
  vec_each (landmark, found) {
    if (host->thread[landmark->row] != current.thread)
      current = (ThreadCensus){host->thread[landmark->row], 0, 0};
    current.loops += landmark->role == ROLE_UPDATE || landmark->role == ROLE_SERVER_STEP;
    current.model_ops += landmark_is_model(landmark);
    *model_ops += landmark_is_model(landmark);
    if (main.thread == NONE || current.loops > main.loops ||
        (current.loops == main.loops && current.model_ops > main.model_ops))
      main = current;
  }
  return main;
}

// Another thread's loader only fills a queue. Its model ops count if they are all there are, as under
// DataParallel.
static bool belongs_to_loop(const Trace *trace, ThreadCensus main, size_t model_ops,
                            const Landmark *landmark) {
  uint32_t thread = trace->host.thread[landmark->row];
  if (thread == main.thread)
    return true;
  return trace_thread(trace, thread).pid == trace_thread(trace, main.thread).pid &&
         (landmark->role == ROLE_BACKWARD || landmark->role == ROLE_BACKWARD_TAIL ||
          (landmark_is_model(landmark) && main.loops > 0 && 4 * main.model_ops < model_ops));
}

static inline int64_t place_of(const Landmark *landmark) {
  return landmark->role == ROLE_UPDATE ? landmark->end - 1 : landmark->start;
}

static inline bool stands_earlier(const void *context, uint32_t a, uint32_t b) {
  const Landmark *found = context;
  int64_t first = place_of(&found[a]), second = place_of(&found[b]);
  return first != second ? first < second : found[a].role != ROLE_UPDATE && found[b].role == ROLE_UPDATE;
}

// Drops a seed that no backward work follows, and an optimizer's own products.
static void append(Landmarks *landmarks, Landmark next) {
  while (landmarks->list.count > 0) {
    const Landmark *last = &vec_last(&landmarks->list);
    bool is_false_seed = last->role == ROLE_SEED && next.role != ROLE_BACKWARD;
    bool is_part_of_update = next.role == ROLE_UPDATE && last->start >= next.start &&
                             (landmark_is_model(last) || last->role == ROLE_BREAK);
    if (!is_false_seed && !is_part_of_update)
      break;
    landmarks->list.count--;
  }
  vec_push(&landmarks->list, next);
}

const Landmarks *timeline_landmarks(Timeline *timeline) {
  const Landmarks *made = timeline_claim(timeline, &timeline->landmarks);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  Landmarks *landmarks = TIMELINE_NEW(timeline, Landmarks, 1);
  *landmarks = (Landmarks){.trace = trace, .op_of_name = describe_names(timeline)};
  LandmarkList found = collect(timeline, landmarks->op_of_name);
  size_t model_ops = 0;
  ThreadCensus main = find_main_thread(&trace->host, &found, &model_ops);
  landmarks->is_one_loop = 10 * main.model_ops >= 9 * model_ops;
  uint32_t *order = rows_in_order(found.count);
  sort_rows(order, found.count, stands_earlier, found.items);
  vec_reserve(&landmarks->list, found.count);
  for (size_t i = 0; i < found.count; i++)
    if (belongs_to_loop(trace, main, model_ops, &found.items[order[i]]))
      append(landmarks, found.items[order[i]]);
  free(order);
  vec_free(&found);
  timeline_own(timeline, landmarks->list.items);
  return timeline_publish(timeline, &timeline->landmarks, landmarks);
}

static Shape input_of(const Landmarks *landmarks, const Landmark *landmark, size_t position) {
  return shape_of_input(trace_arg_text(landmarks->trace, &landmarks->trace->host, ARG_SHAPES, landmark->row),
                        position);
}

Shape landmark_data(const Landmarks *landmarks, const Landmark *landmark) {
  return input_of(landmarks, landmark, landmark_op(landmarks, landmark)->data);
}

Shape landmark_weight(const Landmarks *landmarks, const Landmark *landmark) {
  const OpInfo *op = landmark_op(landmarks, landmark);
  return op_has_weight(op) ? input_of(landmarks, landmark, op->weight) : (Shape){0};
}

uint64_t landmark_signature(const Landmarks *landmarks, const Landmark *landmark) {
  Shape weight = landmark_weight(landmarks, landmark);
  return hash_mix(landmarks->trace->host.name[landmark->row], shape_hash(&weight));
}

size_t landmarks_count(LandmarkRange range, OpRole role) {
  size_t count = 0;
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++)
    count += landmark->role == role;
  return count;
}
