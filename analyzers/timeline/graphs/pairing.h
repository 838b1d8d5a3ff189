// Pairs each launch of a graph with its capture: the capture's launches, in order, with the replay's device
// work.
#pragma once

#include "analyzers/timeline/graphs/captures.h"

typedef struct {
  uint32_t call;        // the graph's launch, a row of `Trace.host`
  uint32_t graph;       // of the captures, or NONE
  uint32_t first_event; // in `Pairing.events`
  uint32_t event_count;
} Replay;

typedef struct {
  Vec(Replay) replays; // in order of their rows
  Rows events;         // of `Trace.device`: by replay, then start
} Pairing;

Pairing pair_replays(Timeline *timeline, const Captures *captures);
void pairing_free(Pairing *pairing);
