#include "parsers/chrome/meaning.h"

static Meaning meaning_of_span(EventPhase phase, Slice category, const TraceNeeds *needs) {
  unsigned role = dialect_role_of_category(category);
  // Every begin is kept, since it takes an end away from the others.
  return (Meaning){(uint8_t)phase, (uint8_t)role, phase == PH_BEGIN || dialect_is_needed(role, needs),
                   .reads_category = true};
}

Meaning meaning_of(Slice phase, Slice category, const TraceNeeds *needs) {
  switch (slice_length(phase) == 1 ? *phase.begin : '\0') {
  case 'X':
    return meaning_of_span(PH_SPAN, category, needs);
  case 'B':
    return meaning_of_span(PH_BEGIN, category, needs);
  case 'E':
    return (Meaning){PH_END, ROLE_END, .is_kept = true};
  case 'i':
  case 'I':
    return (Meaning){PH_INSTANT, ROLE_ALLOCATION, .is_kept = needs->memory};
  case 's':
  case 'f':
    if (needs->flows && dialect_is_backward_flow(category))
      return (Meaning){PH_FLOW, *phase.begin == 's' ? ROLE_FLOW_START : ROLE_FLOW_END, .is_kept = true,
                       .reads_category = true};
    return (Meaning){PH_IGNORED, ROLE_IGNORED, .reads_category = needs->flows};
  case 'b':
  case 'S':
    return (Meaning){PH_ASYNC_BEGIN, KIND_OTHER, .is_kept = true, .reads_category = true};
  case 'e':
  case 'F':
    return (Meaning){PH_ASYNC_END, ROLE_END, .is_kept = true, .reads_category = true};
  case 'M':
    return (Meaning){PH_METADATA, ROLE_IGNORED, .is_kept = false};
  default:
    return (Meaning){PH_IGNORED, ROLE_IGNORED, .is_kept = false};
  }
}
