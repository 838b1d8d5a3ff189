// The changes that a user asks for with --scale.
#pragma once

#include "analyzers/replay/change.h"
#include "base/choices.h"
#include "model/classes.h"

typedef enum { SCALES_NAMES, SCALES_CLASS, SCALES_HOST } ScaleTarget;

typedef struct {
  const char *text; // as typed
  ScaleTarget target;
  char *regex;
  Pattern pattern;
  KernelClass class;
  double factor;
} Scale;

// All zeros is none.
typedef struct Scaling {
  Vec(Scale) list;
  bool has_names; // some scale is a REGEX
} Scaling;

// Each text is REGEX=FACTOR, class:NAME=FACTOR or host=FACTOR. Free the scaling even if this fails.
bool scaling_parse(const Strings *texts, const ClassRules *classes, Scaling *scaling, Error *error);
void scaling_free(Scaling *scaling);

// A span is scaled with all that is inside it, all that it launches, and the backward work that it caused.
// What a scale reaches in several ways is scaled once, but the factors of different scales multiply. Returns
// a bit for each scale that matched something in the selected steps.
uint64_t scaling_apply(const Scaling *scaling, Timeline *timeline, Change *change);
