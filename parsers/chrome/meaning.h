// What an event's phase and category mean, and so which of its members must be read.
#pragma once

#include "parsers/builder/dialect.h"

typedef enum {
  PH_SPAN,
  PH_BEGIN,
  PH_END,
  PH_ASYNC_BEGIN,
  PH_ASYNC_END,
  PH_INSTANT, // its name gives its role
  PH_FLOW,
  PH_METADATA,
  PH_IGNORED,
} EventPhase;

typedef struct {
  uint8_t phase, role;
  bool is_kept;        // else only its role is noted
  bool reads_category; // else the phase alone decided
} Meaning;

static inline bool is_async(unsigned phase) {
  return phase == PH_ASYNC_BEGIN || phase == PH_ASYNC_END;
}

Meaning meaning_of(Slice phase, Slice category, const TraceNeeds *needs);
