// The stack of each host span, with backward work under the forward code that caused it.
#pragma once

#include "analyzers/timeline/backward.h"
#include "model/stack_tree.h"

// From `time` on, a thread's Python frames are these.
typedef struct {
  int64_t time;
  uint32_t thread, node;
} FrameChange;

// A frame that was entered.
typedef struct {
  uint32_t node;
  int64_t start;
} FrameCall;

typedef struct {
  StackTree tree;
  uint32_t *node; // for each row of `Trace.host`: its stack at its start, itself included if it is a frame
  bool *is_call;  // for each row of `Trace.host`: whether it is a frame of its stack
  Vec(FrameChange) changes; // by thread, then time
  Vec(FrameCall) calls;
  bool has_frames;
  bool has_real_names; // its frames are modules' whole paths, such as layers.3.mlp
  const Backward *backward;
} Stacks;

// `mode` is a dimension that NESTS.
const Stacks *timeline_stacks(Timeline *timeline, Dimension mode);
// Fails, saying how to record them, if the trace lacks the Python frames that the mode needs.
bool timeline_require_frames(Timeline *timeline, Dimension mode, Error *error);

// A stretch of time in which `span` is the innermost on its thread. An op has one stack throughout, but an
// annotation holds Python code, whose frames come and go.
typedef struct {
  uint32_t span;
  int64_t from, to;
  size_t hint; // speeds up a series of stretches
} Stretch;

static inline bool stacks_span_is_spread(const Stacks *stacks, const Events *host, uint32_t span) {
  return stacks->changes.count > 0 && host->kind[span] == KIND_ANNOTATION && host->duration[span] > 0 &&
         stacks->backward->op_around[span] == NONE;
}

// Takes the first part that has one stack off the stretch. False once it is empty.
bool stacks_take_part(const Timeline *timeline, const Stacks *stacks, Stretch *stretch, uint32_t *node,
                      int64_t *duration);
// The same for a stretch in which no span is open, by the Python frames of the thread of `stretch->span`.
bool stacks_take_idle_part(const Timeline *timeline, const Stacks *stacks, Stretch *stretch, uint32_t *node,
                           int64_t *duration);
