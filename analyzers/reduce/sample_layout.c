#include "analyzers/reduce/sample_layout.h"

#include "analyzers/timeline/nesting.h"

uint8_t layout_add_lane(Layout *layout, LaneRole role, const char *name) {
  Lane lane = {role, .last_of_path = NONE};
  buffer_add(&lane.name, name);
  for (size_t level = 0; level < PATH_LEVEL; level++)
    lane.ends[level] = INT64_MIN;
  vec_push(&layout->lanes, lane);
  return (uint8_t)(layout->lanes.count - 1);
}

uint32_t layout_add_span(Layout *layout, LaneSpan span) {
  span.count = 1;
  vec_push(&layout->spans, span);
  return (uint32_t)layout->spans.count - 1;
}

void layout_add_stretch(Layout *layout, uint32_t *last, LaneSpan stretch, int64_t widest_gap) {
  LaneSpan *before = *last == NONE ? NULL : &layout->spans.items[*last];
  stretch.category = stretch.name;
  stretch.parent = stretch.launch = NONE;
  if (before && before->name == stretch.name && stretch.start - before->end <= widest_gap)
    before->end = stretch.end;
  else if (stretch.end > stretch.start)
    *last = layout_add_span(layout, stretch);
}

uint32_t layout_place(Layout *layout, LaneSpan span) {
  int64_t *ends = layout->lanes.items[span.lane].ends;
  while (span.level < PATH_LEVEL && ends[span.level] > span.start + NESTING_SLACK)
    span.level++;
  if (span.level == PATH_LEVEL) {
    layout->too_deep++;
    return 0;
  }
  ends[span.level] = span.end;
  return layout_add_span(layout, span) + 1;
}

void layout_free(Layout *layout) {
  vec_each (lane, &layout->lanes)
    vec_free(&lane->name);
  vec_free(&layout->lanes);
  vec_free(&layout->spans);
}
