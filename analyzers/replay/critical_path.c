#include "analyzers/replay/critical_path.h"

#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/windows.h"

// Goes back in time.
typedef struct {
  const Dependencies *graph;
  const HostChain *chain;
  const uint8_t *work_type;
  const bool *is_launch;
  int64_t now, start;
  size_t hint;
  Path *path;
} Walk;

// Gives the time back to `from` to one thing.
static inline void go_back(Walk *walk, int64_t from, Bound bound, uint32_t device_event, uint32_t span) {
  from = max_i64(from, walk->start);
  if (from < walk->now) {
    vec_push(walk->path, (PathPiece){from, walk->now, bound, device_event, span});
    walk->now = from;
  }
}

// The host's time in a call that launches work is bound by the launch.
static void go_back_on_host(Walk *walk, int64_t from) {
  const HostChain *chain = walk->chain;
  from = max_i64(from, walk->start);
  go_back(walk, max_i64(from, chain_end(chain)), BOUND_HOST, NONE, NONE);
  if (from >= walk->now)
    return;
  for (size_t piece = chain_piece_at(chain, walk->now - 1, &walk->hint) + 1;
       piece-- > 0 && from < walk->now;) {
    uint32_t span = chain->spans.items[piece];
    go_back(walk, max_i64(from, chain->starts.items[piece]),
            span != NONE && walk->is_launch[span] ? BOUND_LAUNCH : BOUND_HOST, NONE, span);
    walk->hint = piece;
  }
}

static void go_back_in_work(Walk *walk, int64_t from, const Work *work) {
  bool communicates = work->event == NONE || walk->work_type[work->event] == WORK_COMMUNICATION;
  go_back(walk, from, communicates ? BOUND_COMMUNICATION : BOUND_DEVICE, work->event,
          work->event == NONE ? work->span : work->launch);
}

// The hand-over from the work ahead counts for the work that follows.
static void go_back_through_work(Walk *walk, const Work *work, const Edge *edge, int64_t from) {
  go_back_in_work(walk, work->start, work);
  bool is_late = work->event != NONE && (edge->delay > LONGEST_LATENCY || edge->type == EDGE_FIXED);
  if (is_late && work->launch == NONE) // nothing shows that it was queued
    go_back_on_host(walk, from);
  else if (is_late)
    go_back(walk, from, BOUND_DEVICE, NONE, NONE);
  else if (work->event != NONE && edge->type == EDGE_LAUNCH)
    go_back(walk, from, BOUND_LAUNCH, NONE, work->launch);
  else
    go_back_in_work(walk, from, work);
}

void find_critical_path(Timeline *timeline, size_t step, Path *path) {
  const Dependencies *graph = timeline_dependencies(timeline);
  Window window = timeline_windows(timeline)->of_step[step];
  Walk walk = {graph,
               timeline_host_chain(timeline),
               timeline_activity(timeline)->type,
               timeline_works(timeline)->is_launch,
               window.end,
               window.start,
               .path = path};
  path->count = 0;
  for (uint32_t index = graph->of_step[step].end; index != ORIGIN && walk.now > walk.start;) {
    const Node *node = &graph->nodes.items[index];
    const Edge *edge = edges_begin(graph, index);
    int64_t from = graph->nodes.items[edge->from].time;
    if (node->type == NODE_WORK)
      go_back_through_work(&walk, &graph->work[node->subject], edge, from);
    else
      go_back_on_host(&walk, from);
    index = edge->from;
  }
  go_back(&walk, walk.start, BOUND_HOST, NONE, NONE);
}
