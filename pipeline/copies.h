// Knows a profile that has been read before: as its unpacked copy, through a link, or in a merged file.
#pragma once

#include "model/trace.h"

typedef struct {
  uint64_t spans;     // a hash of what ran and when, which merging ranks leaves as it is
  uint64_t recording; // a hash of the process and its clock
  int64_t rank;
  bool is_merged;
} Fingerprint;

// `path` is that of the trace's file.
Fingerprint fingerprint_of(const Trace *trace, const char *path);

typedef struct {
  Fingerprint fingerprint;
  const char *label;
  uint32_t earlier; // the previous original with the same spans, or NONE
} Original;

// All zeros is none.
typedef struct {
  Pool spans, labels;
  Vec(uint32_t) latest; // for each of `spans`, the last original that has them
  Vec(Original) list;
} Originals;

// The label of the trace that this one repeats. If there is none, it is remembered, and the result is NULL.
const char *originals_match(Originals *originals, Fingerprint fingerprint, const char *label);
void originals_free(Originals *originals);
