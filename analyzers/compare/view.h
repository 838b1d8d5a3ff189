// What the rows of a comparison stand for, and the breakdown that has them.
#pragma once

#include "model/summary.h"

typedef struct {
  Grouping grouping;   // what to count, for each run
  Dimensions by;       // what tells rows apart, beside their names
  bool drops_names;    // a row is a value of the dimensions, and is named by it
  bool keeps_paths;    // a frame is named by its whole stack
  bool digests_shapes; // shapes stay a value, and do not join the name
  const char *word;    // for messages
} View;

View view_by_name(void);
// By name within annotation and module, as the gate explains its verdict.
View view_by_place(void);
// By shapes too, with quiet times. From traces, its breakdown also serves the two above.
View view_for_gate(void);
View view_of_frames(Dimension nesting, bool keeps_paths);
// The view that a grouping gives as it stands.
View view_of_grouping(Grouping grouping);
// From the list that diff takes for --by, which may be NULL.
bool view_parse(const char *by, bool keeps_paths, View *view, Error *error);

static inline bool view_is_of_kernels(const View *view) {
  return view->grouping.details & WITH_WALL_TO_KERNELS;
}

// NULL if the summary cannot be split that way.
const Breakdown *view_find(const View *view, const Summary *summary);
// Short enough for a baseline to keep, where it must never change: 24 bits of FNV-1a. NULL for no shapes.
const char *shapes_digest(const char *shapes, Buffer *out);
