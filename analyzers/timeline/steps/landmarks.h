// The few spans that show how a program loops: fetches, the model's outermost ops, backward nodes, updates.
// Steps, their types and their phases are all read from this list.
#pragma once

#include "analyzers/classify/op_roles.h"
#include "analyzers/classify/shape_text.h"
#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t start, end;
  uint32_t row; // of `Trace.host`
  OpRole role;
} Landmark;

typedef struct {
  // In order of start, but an update stands at its end: with a closure, it holds the whole step.
  Vec(Landmark) list;
  const Trace *trace;
  const OpInfo *op_of_name;
  bool is_one_loop; // else other threads run models too, out of step with the main one
} Landmarks;

// Some of the list; `end` is the first that is not among them.
typedef struct {
  const Landmark *begin, *end;
} LandmarkRange;

void landmarks_needs(TraceNeeds *needs);
const Landmarks *timeline_landmarks(Timeline *timeline);

static inline bool landmark_is_model(const Landmark *landmark) {
  return landmark->role == ROLE_MODEL || landmark->role == ROLE_COMPILED;
}

static inline const OpInfo *landmark_op(const Landmarks *landmarks, const Landmark *landmark) {
  return &landmarks->op_of_name[landmarks->trace->host.name[landmark->row]];
}

// These have rank 0 where the op has no such input, or shapes were not recorded.
Shape landmark_data(const Landmarks *landmarks, const Landmark *landmark);
Shape landmark_weight(const Landmarks *landmarks, const Landmark *landmark);
// The same for each call of one layer, whatever the size of its input.
uint64_t landmark_signature(const Landmarks *landmarks, const Landmark *landmark);

size_t landmarks_count(LandmarkRange range, OpRole role);
