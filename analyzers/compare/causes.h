// What lies behind a gate's verdict: the rows that grew, and the counts that changed.
#pragma once

#include "analyzers/compare/checks.h"
#include "analyzers/compare/evidence.h"

// Which times explain the verdict. All zeros is the means.
typedef struct {
  const Evidence *evidence;
  Lens lens;
} CauseBasis;

// Adds the sections "causes" and "changes". With `names_largest`, so does a sentence for the largest cause.
void add_causes(const Judge *judge, CauseBasis basis, bool names_largest, Report *report);
// " in PLACE", unless the row's annotation and module say nothing that its name does not.
void add_place(Buffer *out, const char *name, const char *annotation, const char *module);
