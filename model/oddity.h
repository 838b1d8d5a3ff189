// Everything odd that an input can hold, as named counters. They travel with the result as data.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  ODD_CUT_SHORT,
  ODD_LOST_EVENT,
  ODD_LOST_RECORD,
  ODD_UNREAD_TEXT,
  ODD_LOST_ROW,
  ODD_LOST_RANK,
  ODD_EVENT_CAP,
  ODD_BARE_QUOTES,
  ODD_BAD_ESCAPE,
  ODD_BAD_BYTES,
  ODD_LOOSE_JSON,
  ODD_DAMAGED_METADATA,
  ODD_OPEN_ARRAY,
  ODD_OPEN_RANGE,
  ODD_WHOLE_GRAPH,
  ODD_STRAY_END,
  ODD_UNCLOSED_BEGIN,
  ODD_NEGATIVE_DURATION,
  ODD_ZERO_STAMP,
  ODD_SHARED_CORRELATION,
  ODD_DEVICE_ROWS_EXCEED_TOTAL,
  ODDITY_COUNT
} Oddity;

typedef struct {
  const char *description;
  const char *place_unit; // what `first_place` counts
  bool loses_data;
  bool counts_at_least; // more may have gone unseen
} OddityInfo;

extern const OddityInfo ODDITY_INFO[ODDITY_COUNT];

typedef struct {
  uint64_t count[ODDITY_COUNT];
  uint64_t first_place[ODDITY_COUNT];
} Oddities;

void oddities_note(Oddities *oddities, Oddity oddity, uint64_t place);
void oddities_merge(Oddities *into, const Oddities *from);
// The first oddity that lost data, or ODDITY_COUNT.
Oddity oddities_first_loss(const Oddities *oddities);
