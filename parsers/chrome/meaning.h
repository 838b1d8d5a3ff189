// What an event's phase and category mean, and so which of its members must be read.
#pragma once

#include "parsers/builder/dialect.h"

typedef enum {
  PHASE_SPAN,
  PHASE_BEGIN,
  PHASE_END,
  PHASE_ASYNC_BEGIN,
  PHASE_ASYNC_END,
  PHASE_INSTANT, // its name gives its role
  PHASE_FLOW,
  PHASE_METADATA,
  PHASE_IGNORED,
} Phase;

typedef struct {
  uint8_t phase, role;
  bool is_kept;        // else only its role is noted
  bool reads_category; // else the phase alone decided
} Meaning;

static inline bool is_async(unsigned phase) {
  return phase == PHASE_ASYNC_BEGIN || phase == PHASE_ASYNC_END;
}

Meaning meaning_of(Slice phase, Slice category, const TraceNeeds *needs);
