#include "analyzers/replay/replay.h"

#include "analyzers/replay/stints.h"
#include "base/sort.h"

#include <assert.h>

// Beyond these, the term of the oldest collective is dropped: later ones have nearly always waited for it.
enum { MOST_TERMS = 6 };

typedef struct {
  Term items[MOST_TERMS + 1];
  size_t count;
} Terms;

// What one rank can tell of the shift of a collective's end.
typedef struct {
  int64_t guess; // if no other rank held it back
  Terms least;   // as it cannot end before it starts
} Ending;

typedef struct {
  const Dependencies *graph;
  const Change *change;
  Replayer room;
  VisitOutlet *visit;
  void *context;

  size_t first;        // the stint's nodes come after this one, and all others stay as recorded
  Vec(Ending) endings; // by collective

  int64_t added_so_far, host_start, host_now;
  size_t next_scaled;
  int64_t waited, added_to_waits;
} Replay;

// No shift can overflow, however large the factors.
static inline int64_t bounded(int64_t shift) {
  return max_i64(min_i64(shift, TIME_LIMIT / 2), -TIME_LIMIT / 2);
}

static inline int64_t times(int64_t duration, double factor) {
  double time = (double)duration * factor + 0.5;
  return factor == 1 ? duration : time < (double)TIME_LIMIT ? (int64_t)time : TIME_LIMIT;
}

// Moves on to `time`, and returns the factor just before it.
static inline double advance_host(Replay *replay, int64_t time) {
  double factor = 1;
  for (; replay->next_scaled < replay->change->host.count; replay->next_scaled++) {
    const ScaledTime *scaled = &replay->change->host.items[replay->next_scaled];
    if (scaled->from >= time)
      break;
    int64_t length = max_i64(min_i64(scaled->to, time) - max_i64(scaled->from, replay->host_now), 0);
    replay->added_so_far = bounded(replay->added_so_far + times(length, scaled->factor) - length);
    if (scaled->to >= time) {
      factor = scaled->factor;
      break;
    }
  }
  replay->host_now = time;
  return factor;
}

static inline int64_t added_at(const Replay *replay, size_t node) {
  return node > replay->first ? replay->room.added[node] : 0;
}

static inline double factor_of(const Replay *replay, const Node *node) {
  return replay->change->work ? replay->change->work[node->subject] : 1;
}

static int64_t guess(const Replay *replay, Term term) {
  return term.shift + (term.source < replay->endings.count ? replay->endings.items[term.source].guess : 0);
}

static size_t likeliest_term(const Replay *replay, const Terms *terms) {
  assert(terms->count > 0); // each node has an edge
  size_t best = 0;
  for (size_t i = 1; i < terms->count; i++)
    best = guess(replay, terms->items[i]) > guess(replay, terms->items[best]) ? i : best;
  return best;
}

static void drop_oldest_term(const Replay *replay, Terms *terms) {
  size_t kept = likeliest_term(replay, terms), oldest = kept == 0 ? 1 : 0;
  for (size_t i = 0; i < terms->count; i++)
    oldest = i != kept && terms->items[i].source < terms->items[oldest].source ? i : oldest;
  terms->items[oldest] = terms->items[--terms->count];
}

static inline void add_term(const Replay *replay, Terms *terms, uint32_t source, int64_t shift) {
  for (size_t i = 0; i < terms->count; i++) {
    if (terms->items[i].source == source) {
      terms->items[i].shift = max_i64(terms->items[i].shift, shift);
      return;
    }
  }
  terms->items[terms->count++] = (Term){shift, source};
  if (terms->count > MOST_TERMS)
    drop_oldest_term(replay, terms);
}

static inline void add_terms_of(const Replay *replay, Terms *terms, size_t node, int64_t more) {
  if (node <= replay->first) {
    add_term(replay, terms, NONE, more);
    return;
  }
  const Term *from = replay->room.terms + node * replay->room.width;
  for (size_t i = 0; i < replay->room.term_count[node]; i++)
    add_term(replay, terms, from[i].source, bounded(from[i].shift + more));
}

// Work that starts before the one ahead of it has ended starts at the same share of that.
static int64_t overlap_with(const Replay *replay, const Edge *edge) {
  const Node *ahead = &replay->graph->nodes.items[edge->from];
  double factor = edge->from > replay->first ? factor_of(replay, ahead) : 1;
  int64_t duration = ahead->time - node_start(replay->graph, ahead);
  return times(duration + edge->delay, factor) - times(duration, factor);
}

// `factor` is that of the node's work, or of the host at its time.
static inline int64_t changed_delay(const Replay *replay, const Edge *edge, double factor) {
  switch (edge->type) {
  case EDGE_HOST:
    return edge->delay + replay->added_so_far - added_at(replay, edge->from);
  case EDGE_BLOCKED:
  case EDGE_AWAITED:
    return edge->delay > 0 ? times(edge->delay, factor) : edge->delay;
  case EDGE_QUEUE:
    return edge->delay < 0 ? overlap_with(replay, edge) : factor == 0 ? 0 : edge->delay;
  case EDGE_LAUNCH:
    return factor == 0 ? min_i64(edge->delay, 0) : edge->delay;
  default:
    return edge->delay;
  }
}

// Whether a term can never be the greatest, since another's collective has waited for its source.
static bool is_implied(const Replay *replay, const Terms *terms, Term term) {
  for (const Term *other = terms->items; other < terms->items + terms->count; other++) {
    const Terms *least = other->source == NONE ? NULL : &replay->endings.items[other->source].least;
    for (size_t i = 0; least && i < least->count; i++)
      if (least->items[i].source == term.source && least->items[i].shift + other->shift >= term.shift)
        return true;
  }
  return false;
}

// The terms of all ranks are held at once, so each one that is spared counts.
static void visit_outlet(const Replay *replay, uint32_t collective, double factor, const Terms *terms) {
  Terms kept = {0};
  for (size_t i = 0; i < terms->count; i++)
    if (!is_implied(replay, terms, terms->items[i]))
      kept.items[kept.count++] = terms->items[i];
  replay->visit(replay->context, &(Outlet){collective, factor, kept.items, kept.count});
}

// Turns the terms of some work's start into those of its end.
static inline void run_work(Replay *replay, const Node *node, double factor, Terms *terms) {
  const Work *work = &replay->graph->work[node->subject];
  int64_t growth = times(work->end - work->start, factor) - (work->end - work->start);
  uint32_t collective = work->collective == NONE ? NONE : replay->room.collectives[work->collective];
  if (collective == NONE) {
    for (size_t i = 0; i < terms->count; i++)
      terms->items[i].shift = bounded(terms->items[i].shift + growth);
    return;
  }
  visit_outlet(replay, collective, factor, terms);
  Ending ending = {bounded(guess(replay, terms->items[likeliest_term(replay, terms)]) + growth), *terms};
  for (size_t i = 0; i < terms->count; i++)
    ending.least.items[i].shift = bounded(terms->items[i].shift - (work->end - work->start));
  vec_extend(&replay->endings, (size_t)collective + 1, (Ending){0});
  replay->endings.items[collective] = ending;
  terms->items[0] = (Term){0, collective};
  terms->count = 1;
}

// Without collectives every shift is a constant. That case is compiled on its own, as `is_alone`.
ALWAYS_INLINE void replay_node(Replay *replay, size_t index, bool is_alone) {
  const Dependencies *graph = replay->graph;
  const Node *node = &graph->nodes.items[index];
  const Change *change = replay->change;
  double factor = 1;
  if (node->type == NODE_WORK) {
    factor = factor_of(replay, node);
  } else if (node->type != NODE_STEP) {
    factor = advance_host(replay, node->time);
    replay->room.added[index] = replay->added_so_far;
  }
  int64_t start = node_start(graph, node);
  Terms terms;
  terms.count = 0;
  int64_t shift = INT64_MIN;
  for (const Edge *edge = edges_begin(graph, index), *end = edges_end(graph, index); edge < end; edge++) {
    int64_t from = graph->nodes.items[edge->from].time;
    if (edge->type == EDGE_BLOCKED) {
      replay->waited += start - max_i64(from, replay->host_start);
      replay->added_to_waits += replay->added_so_far - added_at(replay, edge->from);
    }
    if (edge->type == EDGE_AWAITED && change->drops_wait && change->drops_wait[node->subject])
      continue;
    bool is_prompt =
        node->type == NODE_WORK && change->starts_promptly && change->starts_promptly[node->subject];
    int64_t delay = is_prompt && edge->delay > LONGEST_LATENCY ? 0 : changed_delay(replay, edge, factor);
    if (is_alone)
      shift = max_i64(shift, from - start + delay +
                                 (edge->from > replay->first ? replay->room.terms[edge->from].shift : 0));
    else
      add_terms_of(replay, &terms, edge->from, bounded(from - start + delay));
  }
  if (is_alone) {
    replay->room.terms[index] =
        (Term){bounded(bounded(shift) + times(node->time - start, factor) - (node->time - start)), NONE};
    replay->room.term_count[index] = 1;
    return;
  }
  if (node->type == NODE_WORK)
    run_work(replay, node, factor, &terms);
  for (size_t i = 0; i < terms.count; i++)
    replay->room.terms[index * replay->room.width + i] = terms.items[i];
  replay->room.term_count[index] = (uint8_t)terms.count;
}

// A host that starts far ahead of the device can use up its lead, but in the long run no step is shorter than
// the host's own work in it. This is the shift of the stint's end at which that holds.
static int64_t least_shift(const Replay *replay, const Stint *stint) {
  const Node *nodes = replay->graph->nodes.items;
  uint32_t host_end = replay->graph->of_step[stint->last].host_end;
  int64_t length = stint->end - stint->start,
          busy = nodes[host_end].time - replay->host_start - replay->waited;
  return max_i64(min_i64(busy - length, 0) + added_at(replay, host_end) - replay->added_to_waits, -length);
}

static void replay_stint(Replay *replay, const Stint *stint) {
  const StepNodes *steps = replay->graph->of_step;
  const Node *nodes = replay->graph->nodes.items;
  StepNodes before = stint->first > 0 ? steps[stint->first - 1] : (StepNodes){ORIGIN, ORIGIN, ORIGIN};
  // The host's time since the step before is part of this one, if their windows touch.
  uint32_t host_start =
      nodes[before.end].time == stint->start ? before.host_end : steps[stint->first].host_start;
  replay->first = max_size(host_start, before.end);
  replay->host_start = replay->host_now = nodes[host_start].time;
  replay->added_so_far = replay->waited = replay->added_to_waits = 0;
  for (size_t node = replay->first + 1; node <= steps[stint->last].end; node++) {
    if (replay->room.collectives)
      replay_node(replay, node, false);
    else
      replay_node(replay, node, true);
  }
  Terms terms = {0};
  add_terms_of(replay, &terms, steps[stint->last].end, 0);
  add_term(replay, &terms, NONE, least_shift(replay, stint));
  visit_outlet(replay, NONE, 1, &terms);
}

Replayer replayer_new(Timeline *timeline, const uint32_t *collectives) {
  size_t node_count = timeline_dependencies(timeline)->nodes.count, width = collectives ? MOST_TERMS : 1;
  return (Replayer){timeline,
                    collectives,
                    width,
                    NEW_ARRAY(Term, node_count * width),
                    NEW_ARRAY(uint8_t, node_count),
                    NEW_ARRAY(int64_t, node_count)};
}

void replayer_free(Replayer *replayer) {
  free(replayer->terms);
  free(replayer->term_count);
  free(replayer->added);
}

void replay_steps(const Replayer *replayer, const Change *change, VisitOutlet *visit, void *context) {
  Replay replay = {timeline_dependencies(replayer->timeline), change, *replayer, visit, .context = context};
  vec_reserve(&replay.endings, 1);
  size_t next_step = 0;
  for (Stint stint; next_stint(replayer->timeline, &next_step, &stint);)
    replay_stint(&replay, &stint);
  vec_free(&replay.endings);
}
