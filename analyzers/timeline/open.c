#include "analyzers/timeline/open.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/device_clocks.h"
#include "analyzers/timeline/false_stamps.h"
#include "analyzers/timeline/graphs/graft.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/runtime_clock.h"

// When rows move, all that was worked out goes.
static void start_again(Timeline *timeline) {
  Timeline before = *timeline;
  timeline_free(timeline);
  timeline_init(timeline, before.trace, before.options, before.threads);
  timeline->mending = before.mending;
}

static void mend(Timeline *timeline) {
  timeline->mending.repeated_events = drop_repeated_work(timeline->trace, timeline->threads);
  timeline->mending.runtime = timeline_correct_runtime_clock(timeline);
  if (timeline->mending.runtime.shift)
    start_again(timeline);
  timeline->mending.devices = timeline_correct_device_clocks(timeline);
  if (timeline->mending.devices.shift)
    start_again(timeline);
}

static void join_graphs(Timeline *timeline, const Captures *captures) {
  Pairing pairing = pair_replays(timeline, captures);
  start_again(timeline);
  timeline->replays = graft_captured_ops(timeline->trace, captures, &pairing, timeline->threads);
  timeline_own(timeline, timeline->replays.parent);
  timeline_own(timeline, timeline->replays.owner);
  pairing_free(&pairing);
}

void timeline_open(Timeline *timeline, Trace *trace, const TimelineOptions *options, unsigned threads) {
  timeline_init(timeline, trace, options, threads);
  if (trace->device.count == 0)
    return;
  mend(timeline);
  if (!options->leaves_graphs_alone && trace_has_name(trace, call_is_graph_launch)) {
    Captures own = {0};
    const Captures *captures = captures_add(&own, timeline) ? &own : options->captures;
    if (captures && captures->graphs.count > 0)
      join_graphs(timeline, captures);
    captures_free(&own);
  }
}
