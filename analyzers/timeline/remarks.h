// What a user must be told about how a trace was understood.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/notes.h"

// All zeros is none. Up to its first `;`, a remark is the same for every trace that gets it.
typedef struct {
  Notes warnings;
  Notes faults; // warnings of times that are wrong, so that no verdict may rest on them
  Notes notes;
} Remarks;

// With `needs_steps`, having none gets a note.
void timeline_add_remarks(Timeline *timeline, bool needs_steps, Remarks *remarks);
void remarks_free(Remarks *remarks);

// Appends advice on --step-name, naming the annotations that repeat.
void steps_suggest_names(Timeline *timeline, Buffer *out);
