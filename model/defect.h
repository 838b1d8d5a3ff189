// Every defect that an input can have, as named counters. They travel with the result as data.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  DEFECT_CUT_SHORT,
  DEFECT_LOST_EVENT,
  DEFECT_LOST_RECORD,
  DEFECT_UNREAD_TEXT,
  DEFECT_LOST_ROW,
  DEFECT_LOST_RANK,
  DEFECT_EVENT_CAP,
  DEFECT_BARE_QUOTES,
  DEFECT_BAD_ESCAPE,
  DEFECT_BAD_BYTES,
  DEFECT_LOOSE_JSON,
  DEFECT_DAMAGED_METADATA,
  DEFECT_OPEN_ARRAY,
  DEFECT_OPEN_RANGE,
  DEFECT_WHOLE_GRAPH,
  DEFECT_STRAY_END,
  DEFECT_UNCLOSED_BEGIN,
  DEFECT_NEGATIVE_DURATION,
  DEFECT_ZERO_STAMP,
  DEFECT_SHARED_CORRELATION,
  DEFECT_DEVICE_ROWS_EXCEED_TOTAL,
  DEFECT_COUNT
} Defect;

typedef struct {
  const char *description;
  const char *place_unit; // what `first_place` counts
  bool loses_data;
  bool counts_at_least; // more may have gone unseen
} DefectInfo;

extern const DefectInfo DEFECT_INFO[DEFECT_COUNT];

typedef struct {
  uint64_t count[DEFECT_COUNT];
  uint64_t first_place[DEFECT_COUNT];
} Defects;

void defects_note(Defects *defects, Defect defect, uint64_t place);
void defects_merge(Defects *into, const Defects *from);
// The first defect that lost data, or DEFECT_COUNT.
Defect defects_first_loss(const Defects *defects);
