// The events on a line of a plane.
#pragma once

#include "parsers/xplane/stats.h"

// A plane's tables, which its events point into. All zeros is none.
typedef struct {
  IdMap events; // to ids from builder_text
  StatNames stats;
} PlaneNames;

// Takes an entry of the plane's table of event names.
void plane_names_add_event(PlaneNames *names, const Field *entry, TraceBuilder *builder);
// `line_start` is in nanoseconds. An event that is damaged is noted as lost.
void add_plane_event(PlaneNames *names, Slice bytes, int64_t line_start, uint32_t thread,
                     TraceBuilder *builder);
