#include "analyzers/replay/dependencies.h"

#include "analyzers/replay/host_chain.h"
#include "analyzers/replay/stream_waits.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

#include <assert.h>

void dependencies_needs(TraceNeeds *needs) {
  backward_needs(needs);
  waits_needs(needs);
  awaits_needs(needs);
}

// Goes through the trace in the host's order.
typedef struct {
  Dependencies *graph;
  const Works *works;
  const Waits *waits;
  const Steps *steps;
  const Windows *windows;
  Awaits awaits;
  size_t next_work, next_wait, next_step_border; // a step has two borders
  size_t next_await_of_work, next_await_of_wait, first_work_of_step;
  int64_t host_end;
  uint32_t *node_of_work;
  uint32_t *last_of_lane; // the position of the work that ends last so far
  uint32_t host;          // the latest node on the host
  uint32_t wait_start;    // the node at which the current wait began, or NONE
  size_t first_edge;      // of the node that is being made
} Builder;

static int64_t time_of(const Builder *builder, uint32_t node) {
  return builder->graph->nodes.items[node].time;
}

static void add_edge(Builder *builder, uint32_t from, EdgeType type, int64_t usual_delay) {
  vec_push(&builder->graph->edges, (Edge){usual_delay, from, type});
}

// The edge that would let the node start last is the one that held it back, and gets the recorded delay. The
// others' recorded delays include waiting, so they keep the usual one, but never more than was recorded.
static uint32_t add_node(Builder *builder, NodeType type, size_t subject, int64_t time) {
  Dependencies *graph = builder->graph;
  Node node = {time, (uint32_t)builder->first_edge, (uint32_t)subject, type};
  int64_t start = node_start(graph, &node), latest = INT64_MIN;
  Edge *first = graph->edges.items + builder->first_edge, *holder = first;
  assert(builder->first_edge < graph->edges.count);
  for (Edge *edge = first; edge < graph->edges.items + graph->edges.count; edge++) {
    int64_t from = time_of(builder, edge->from);
    if (from + edge->delay > latest) {
      latest = from + edge->delay;
      holder = edge;
    }
    edge->delay = min_i64(edge->delay, start - from);
  }
  Edge held = {start - time_of(builder, holder->from), holder->from, holder->type};
  *holder = *first;
  *first = held;
  builder->first_edge = graph->edges.count;
  vec_push(&graph->nodes, node);
  return (uint32_t)graph->nodes.count - 1;
}

// During a wait only another thread can do anything. Its moments branch off from the wait's start.
static uint32_t host_moment(Builder *builder, int64_t time) {
  if (time > time_of(builder, builder->host)) {
    add_edge(builder, builder->host, EDGE_HOST, 0);
    builder->host = add_node(builder, NODE_MOMENT, 0, time);
  }
  return builder->host;
}

static void add_work(Builder *builder) {
  enum { BACKLOG = 1000000 };
  const Works *works = builder->works;
  size_t position = builder->next_work++;
  const Work *work = &works->list.items[position];
  if (work->launch != NONE)
    add_edge(builder, host_moment(builder, work->issued), EDGE_LAUNCH, works->usual_latency);
  if (work->previous != NONE)
    add_edge(builder, builder->node_of_work[work->previous], EDGE_QUEUE, works->usual_gap);
  const AwaitList *awaits = &builder->awaits.of_work;
  for (size_t *i = &builder->next_await_of_work; *i < awaits->count && awaits->items[*i].waiter == position;
       ++*i)
    add_edge(builder, builder->node_of_work[awaits->items[*i].awaited], EDGE_QUEUE, works->usual_gap);
  // A device's first work may be behind work that the trace does not hold.
  bool is_behind = work->launch != NONE && work->event == 0 && work->start - work->issued > BACKLOG;
  if (is_behind || builder->first_edge == builder->graph->edges.count)
    add_edge(builder, ORIGIN, EDGE_FIXED, work->start - time_of(builder, ORIGIN));
  builder->node_of_work[position] = add_node(builder, NODE_WORK, position, work->end);
  if (work->previous == NONE || works->list.items[work->previous].end <= work->end)
    builder->last_of_lane[work->lane] = (uint32_t)position;
}

static void end_wait(Builder *builder) {
  size_t position = builder->next_wait++;
  const Wait *wait = &builder->waits->list.items[position];
  int64_t duration = wait->to - wait->from, tail = builder->waits->usual_tail;
  if (wait->held_by != NONE) {
    uint32_t holder = builder->node_of_work[wait->held_by];
    add_edge(builder, holder, EDGE_AWAITED, wait->to - time_of(builder, holder));
  }
  add_edge(builder, builder->wait_start, EDGE_BLOCKED,
           wait->held_by == NONE ? duration : min_i64(tail, duration));
  const AwaitList *awaits = &builder->awaits.of_waits;
  for (size_t *i = &builder->next_await_of_wait; *i < awaits->count && awaits->items[*i].waiter == position;
       ++*i) {
    uint32_t awaited = builder->node_of_work[awaits->items[*i].awaited];
    add_edge(builder, awaited, EDGE_AWAITED, min_i64(tail, wait->to - time_of(builder, awaited)));
  }
  builder->host = add_node(builder, NODE_WAIT, position, wait->to);
  builder->wait_start = NONE;
}

static void end_step(Builder *builder, size_t step, uint32_t host_end) {
  const Work *list = builder->works->list.items;
  int64_t end = builder->windows->of_step[step].end;
  add_edge(builder, host_end, EDGE_FIXED, 0);
  if (step > 0)
    add_edge(builder, builder->graph->of_step[step - 1].end, EDGE_FIXED, 0);
  for (size_t i = builder->first_work_of_step; i < builder->next_work; i++)
    if (builder->last_of_lane[list[i].lane] == i && list[i].end <= end && list[i].event != NONE)
      add_edge(builder, builder->node_of_work[i], EDGE_FIXED, 0);
  builder->first_work_of_step = builder->next_work;
  builder->graph->of_step[step].host_end = host_end;
  builder->graph->of_step[step].end = add_node(builder, NODE_STEP, step, end);
}

static int64_t next_step_border(const Builder *builder) {
  size_t border = builder->next_step_border;
  if (border == 2 * builder->steps->list.count)
    return INT64_MAX;
  const Step *step = &builder->steps->list.items[border / 2];
  return border % 2 ? step->end : step->start;
}

// A step that was found may end with the trace, when the host has long been done.
static void cross_step_border(Builder *builder) {
  uint32_t moment = host_moment(builder, min_i64(next_step_border(builder), builder->host_end));
  size_t border = builder->next_step_border++;
  if (border % 2)
    end_step(builder, border / 2, moment);
  else
    builder->graph->of_step[border / 2].host_start = moment;
}

static void add_in_order(Builder *builder) {
  for (;;) {
    const Wait *wait = builder->next_wait < builder->waits->list.count
                           ? &builder->waits->list.items[builder->next_wait]
                           : NULL;
    bool is_waiting = builder->wait_start != NONE;
    int64_t wait_time = !wait ? INT64_MAX : is_waiting ? wait->to : wait->from;
    int64_t work_time = builder->next_work < builder->works->list.count
                            ? builder->works->list.items[builder->next_work].issued
                            : INT64_MAX;
    int64_t step_time = next_step_border(builder), now = min_i64(wait_time, min_i64(work_time, step_time));
    if (now == INT64_MAX)
      return;
    if (is_waiting && wait_time == now)
      end_wait(builder);
    else if (work_time == now)
      add_work(builder);
    else if (step_time == now)
      cross_step_border(builder);
    else
      builder->wait_start = host_moment(builder, now);
  }
}

const Dependencies *timeline_dependencies(Timeline *timeline) {
  const Dependencies *made = timeline_claim(timeline, &timeline->dependencies);
  if (made)
    return made;
  Dependencies *graph = TIMELINE_NEW(timeline, Dependencies, 1);
  Builder builder = {.graph = graph, .host = ORIGIN, .wait_start = NONE};
  builder.works = timeline_works(timeline);
  builder.waits = timeline_waits(timeline);
  builder.steps = timeline_steps(timeline);
  builder.windows = timeline_windows(timeline);
  builder.awaits = find_awaits(timeline);
  builder.host_end = chain_end(timeline_host_chain(timeline));
  builder.node_of_work = NEW_ARRAY(uint32_t, builder.works->list.count);
  builder.last_of_lane = NEW_ZEROED(uint32_t, pool_count(&timeline->trace->threads));
  graph->work = builder.works->list.items;
  graph->waits = builder.waits->list.items;
  graph->of_step = TIMELINE_NEW(timeline, StepNodes, builder.steps->list.count);
  vec_reserve(&graph->nodes, 2 * builder.works->list.count);
  vec_reserve(&graph->edges, 3 * builder.works->list.count);
  vec_push(&graph->nodes, (Node){.time = timeline->trace->start});
  add_in_order(&builder);
  timeline_own(timeline, graph->nodes.items);
  timeline_own(timeline, graph->edges.items);
  free(builder.node_of_work);
  free(builder.last_of_lane);
  vec_free(&builder.awaits.of_work);
  vec_free(&builder.awaits.of_waits);
  return timeline_publish(timeline, &timeline->dependencies, graph);
}
