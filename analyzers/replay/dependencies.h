// A trace as a graph of what waited for what. With its recorded delays it gives the recorded times exactly.
#pragma once

#include "analyzers/replay/waits.h"

typedef enum {
  EDGE_HOST,    // the host's own time between two moments
  EDGE_BLOCKED, // from the start of a wait to its end: what the call takes if there is nothing to wait for
  EDGE_LAUNCH,  // from a launch to the start of its work
  EDGE_QUEUE,   // from the end of one work to the start of another, on its stream or behind an event
  EDGE_AWAITED, // from the end of some work to the end of a wait
  EDGE_FIXED,   // a delay that no change touches
} EdgeType;

// The node, or its work, starts no earlier than `delay` after `from`. That is negative only where two events
// overlap, or two clocks disagree.
typedef struct {
  int64_t delay;
  uint32_t from; // an earlier node
  EdgeType type;
} Edge;

typedef enum {
  NODE_MOMENT, // on the host; they are in order of time
  NODE_WAIT,   // likewise: the end of a wait
  NODE_WORK,   // the end of some work
  NODE_STEP,   // the end of a step's window
} NodeType;

typedef struct {
  int64_t time;
  uint32_t first_edge; // the one that held it back; its edges end where those of the next node begin
  uint32_t subject;    // a position among the waits, the works or the steps
  NodeType type;
} Node;

// A longer delay before some work is no latency: the device was held up by something that the trace does not
// show.
enum { LONGEST_LATENCY = 100000 };

// The node of the trace's start. It alone has no edge.
enum { ORIGIN = 0 };

// A step's nodes. The host's come at the ends of its span, or of the last span in it.
typedef struct {
  uint32_t host_start, host_end, end;
} StepNodes;

typedef struct {
  Vec(Node) nodes;
  Vec(Edge) edges;
  StepNodes *of_step;
  const Work *work;
  const Wait *waits;
} Dependencies;

void dependencies_needs(TraceNeeds *needs);
const Dependencies *timeline_dependencies(Timeline *timeline);

static inline const Edge *edges_begin(const Dependencies *graph, size_t node) {
  return graph->edges.items + graph->nodes.items[node].first_edge;
}

static inline const Edge *edges_end(const Dependencies *graph, size_t node) {
  return node + 1 < graph->nodes.count ? edges_begin(graph, node + 1)
                                       : graph->edges.items + graph->edges.count;
}

// The time that its edges lead to.
static inline int64_t node_start(const Dependencies *graph, const Node *node) {
  return node->type == NODE_WORK ? graph->work[node->subject].start : node->time;
}
