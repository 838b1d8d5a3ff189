// Finds the row that an event counts for, by ids that hold within one trace, so that text is handled only
// once a row. A row is an item, such as a name or a stack's node, in a variant: one combination of the
// dimensions' values.
#pragma once

#include "analyzers/reduce/dimension_values.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/wall.h"
#include "analyzers/timeline/windows.h"
#include "base/sort.h"

typedef struct {
  uint32_t variant, row; // the row plus one
} RecentRow;

typedef struct {
  Breakdown *breakdown;
  Timeline *timeline;
  const Names *names;

  ValueSource sources[DIMENSION_COUNT]; // in the order of the grouping's dimensions
  bool varies;                          // else the trace has only variant 0
  Pool variants;
  const char *last_values[DIMENSION_COUNT];
  uint32_t last_variant;
  // Where rows are split by nothing but the phase, as in every report, its variants are kept at hand.
  const Phases *only_phases;
  uint32_t variant_of_phase[PHASE_COUNT]; // plus one

  const Steps *steps; // NULL unless rows are split by something OF_STEPS
  const uint32_t *step_of_work;
  size_t step_hint;

  RecentRow *recent; // by item
  Pool index;        // of variant and item
  Rows rows;         // by id in the index
} RowFinder;

// Fails if the trace lacks a dimension that the grouping needs. Free the finder even then.
bool row_finder_init(RowFinder *finder, Timeline *timeline, Breakdown *breakdown, Error *error);
void row_finder_free(RowFinder *finder);
// Items are names of each kind, unless this says how many others there are.
void row_finder_set_item_count(RowFinder *finder, size_t count);

static inline uint32_t row_finder_step_at(RowFinder *finder, int64_t time) {
  return finder->steps ? steps_at(finder->steps, time, &finder->step_hint) : NONE;
}

static inline Subject subject_at(RowFinder *finder, int64_t time) {
  return (Subject){NONE, NONE, NONE, row_finder_step_at(finder, time), true, time};
}

static inline Subject subject_of_span(RowFinder *finder, uint32_t span) {
  return (Subject){span,  span, NONE, row_finder_step_at(finder, finder->timeline->trace->host.start[span]),
                   false, 0};
}

static inline Subject subject_of_work(const RowFinder *finder, uint32_t device_event, uint32_t launch) {
  return (Subject){launch, NONE, device_event, finder->steps ? finder->step_of_work[device_event] : NONE,
                   false,  0};
}

// While the device is idle, wall time is in the phase of its moment, whichever span is open.
static inline Subject subject_of_charge(const WallCharge *charge) {
  bool is_idle = charge->device_event == NONE;
  return (Subject){charge->span, is_idle ? charge->span : NONE, charge->device_event, charge->step, is_idle,
                   charge->from};
}

uint32_t row_finder_variant_slowly(RowFinder *finder, const Subject *subject);

ALWAYS_INLINE uint32_t row_finder_variant(RowFinder *finder, Subject subject) {
  if (!finder->varies)
    return 0;
  uint32_t *known =
      finder->only_phases
          ? &finder
                 ->variant_of_phase[phase_of_subject(finder->only_phases, &subject, &finder->sources[0].hint)]
          : NULL;
  if (known && *known)
    return *known - 1;
  Subject copy = subject; // so that the other stays in registers
  uint32_t variant = row_finder_variant_slowly(finder, &copy);
  if (known)
    *known = variant + 1;
  return variant;
}

uint32_t row_finder_recall_slowly(RowFinder *finder, uint32_t variant, uint32_t item);

// The row's position, or NONE until it has been added.
static inline uint32_t row_finder_recall(RowFinder *finder, uint32_t variant, uint32_t item) {
  RecentRow recent = finder->recent[item];
  return recent.variant == variant ? recent.row - 1 : row_finder_recall_slowly(finder, variant, item);
}

// Gives the key the variant's values, and finds its row in the breakdown.
uint32_t row_finder_add(RowFinder *finder, uint32_t variant, uint32_t item, RowKey key);

// The names of rows that no event names. Their ids follow those of the trace's strings.
typedef enum { UNATTRIBUTED_NAME, IDLE_NAME, LOOSE_MEMORY_NAME, SPECIAL_NAME_COUNT } SpecialName;

uint32_t row_finder_add_name(RowFinder *finder, uint32_t variant, Kind kind, uint32_t name);

// The row of a name, which is a string's id.
static inline uint32_t row_finder_find(RowFinder *finder, Kind kind, uint32_t name, Subject subject) {
  uint32_t variant = row_finder_variant(finder, subject),
           row = row_finder_recall(finder, variant, name * KIND_COUNT + kind);
  return row != NONE ? row : row_finder_add_name(finder, variant, kind, name);
}

static inline uint32_t row_finder_find_special(RowFinder *finder, SpecialName name, Subject subject) {
  return row_finder_find(finder, KIND_OTHER, (uint32_t)finder->names->count + name, subject);
}

static inline Row *row_finder_row(const RowFinder *finder, uint32_t position) {
  return &finder->breakdown->rows.items[position];
}
