// Records the timeline of a trace's typical step, with short spans joined until few enough are left.
#include "analyzers/reduce/reducers.h"
#include "analyzers/reduce/sample_lanes.h"
#include "analyzers/replay/dependencies.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "base/median.h"

#include <inttypes.h>

// Each rank of a large job stores its sample, but few are ever drawn.
enum { MOST_SPANS = 16000, MOST_SPANS_IN_LARGE_JOBS = 3000, LARGE_JOB = 16 };

// The first that is close to the median, so that the ranks of a job tend to choose the same; or NONE.
static uint32_t find_typical_step(Timeline *timeline) {
  enum { CLOSE_PCT = 2 };
  const Window *windows = timeline_windows(timeline)->of_step;
  const bool *selected = timeline_selection(timeline)->steps;
  uint32_t count = (uint32_t)timeline_steps(timeline)->list.count;
  Numbers walls = {0};
  for (uint32_t step = 0; step < count; step++)
    if (is_selected(selected, step))
      vec_push(&walls, windows[step].end - windows[step].start);
  int64_t median = lower_median(&walls);
  vec_free(&walls);
  for (uint32_t step = 0; step < count; step++)
    if (is_selected(selected, step) &&
        imaxabs(windows[step].end - windows[step].start - median) <= median / 100 * CLOSE_PCT)
      return step;
  return NONE;
}

// The short spans that one level of one lane is joining.
typedef struct {
  uint32_t position; // among the joined spans plus one, or 0
  int64_t longest;
} Block;

typedef struct {
  const Layout *layout;
  int64_t grain;
  LaneSpans joined;
  uint32_t *position; // by span of the layout: the joined span that stands for it
} Joiner;

static int64_t duration_of(const LaneSpan *span) {
  return span->end - span->start;
}

static void absorb(LaneSpan *whole, Block *block, const LaneSpan *span) {
  whole->end = max_i64(whole->end, span->end);
  whole->on_path += span->on_path;
  whole->count++;
  if (duration_of(span) > block->longest) {
    block->longest = duration_of(span);
    whole->name = span->name;
    whole->category = span->category;
    whole->launch = span->launch;
  }
}

// Returns the position of the joined span that stands for it.
static uint32_t join_span(Joiner *joiner, const LaneSpan *span, Block *block) {
  vec_reserve(&joiner->joined, 1);
  LaneSpan *joined = joiner->joined.items;
  if (span->parent != NONE && duration_of(&joiner->layout->spans.items[span->parent]) < joiner->grain) {
    joined[joiner->position[span->parent]].on_path += span->on_path;
    return joiner->position[span->parent];
  }
  bool is_short = duration_of(span) < joiner->grain;
  if (is_short && block->position && span->start - joined[block->position - 1].start < joiner->grain) {
    absorb(&joined[block->position - 1], block, span);
    return block->position - 1;
  }
  vec_push(&joiner->joined, *span);
  *block = (Block){is_short ? (uint32_t)joiner->joined.count : 0, duration_of(span)};
  return (uint32_t)joiner->joined.count - 1;
}

// Gives up as soon as there are too many.
static bool join_short_spans(Joiner *joiner, size_t most) {
  const Layout *layout = joiner->layout;
  Block *blocks = NEW_ZEROED(Block, layout->lanes.count * LEVELS_IN_A_LANE);
  joiner->joined.count = 0;
  for (size_t i = 0; i < layout->spans.count && joiner->joined.count <= most; i++) {
    const LaneSpan *span = &layout->spans.items[i];
    joiner->position[i] = join_span(joiner, span, &blocks[span->lane * LEVELS_IN_A_LANE + span->level]);
  }
  free(blocks);
  return joiner->joined.count <= most;
}

// 1, 2, 3, ... 9, 10, 20, ...: round numbers, since the report states them.
static int64_t next_grain(int64_t grain) {
  int64_t unit = 1;
  while (unit <= grain / 10)
    unit *= 10;
  return grain + unit;
}

static bool is_drawn_higher(const void *spans, uint32_t a, uint32_t b) {
  const LaneSpan *x = (const LaneSpan *)spans + a, *y = (const LaneSpan *)spans + b;
  return x->lane != y->lane ? x->lane < y->lane : x->level < y->level;
}

static void record_spans(const Joiner *joiner, Summary *summary) {
  Table *records = &summary->records[RECORDS_OF_SPANS];
  size_t count = joiner->joined.count;
  uint32_t *order = rows_in_order(count), *record_of = NEW_ARRAY(uint32_t, count);
  sort_rows(order, count, is_drawn_higher, joiner->joined.items);
  for (uint32_t i = 0; i < count; i++)
    record_of[order[i]] = i;
  for (size_t i = 0; i < count; i++) {
    const LaneSpan *span = &joiner->joined.items[order[i]];
    Lane *lane = &joiner->layout->lanes.items[span->lane];
    Cell *record = summary_add_record(summary, RECORDS_OF_SPANS);
    record[SPAN_LANE].number = span->lane;
    record[SPAN_LANE_NAME] = table_text(records, buffer_text(&lane->name));
    record[SPAN_LANE_ROLE].number = lane->role;
    record[SPAN_LEVEL].number = span->level;
    record[SPAN_START].number = span->start - joiner->layout->range.start;
    record[SPAN_DURATION].number = duration_of(span);
    record[SPAN_NAME] = table_text(records, span->name);
    record[SPAN_CATEGORY] = table_text(records, span->category);
    record[SPAN_COUNT].number = span->count;
    record[SPAN_ON_PATH].number = span->on_path;
    record[SPAN_LAUNCH].number = span->launch == NONE ? BLANK : record_of[joiner->position[span->launch]];
  }
  free(order);
  free(record_of);
}

static void record_sample(Timeline *timeline, uint32_t step, const Joiner *joiner, Summary *summary) {
  const Step *chosen = &timeline_steps(timeline)->list.items[step];
  Window window = timeline_windows(timeline)->of_step[step], range = joiner->layout->range;
  Cell *record = summary_add_record(summary, RECORDS_OF_SAMPLES);
  record[SAMPLE_RANK].number = timeline->trace->rank;
  record[SAMPLE_STEP].number = chosen->number;
  record[SAMPLE_TYPE].text = STEP_TYPE_NAMES[chosen->type];
  record[SAMPLE_WALL].number = window.end - window.start;
  record[SAMPLE_LENGTH].number = range.end - range.start;
  record[SAMPLE_GRAIN].number = joiner->grain;
  record[SAMPLE_TOO_DEEP].number = joiner->layout->too_deep;
  record[SAMPLE_LOST_LANES].number = joiner->layout->lost_lanes;
}

void sample_records_needs(TraceNeeds *needs) {
  dependencies_needs(needs);
  dimension_needs(BY_MODULE, needs);
}

void add_sample_records(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  uint32_t step = find_typical_step(timeline);
  if (step == NONE)
    return;
  Layout layout = lay_out_step(timeline, step);
  Joiner joiner = {&layout, .position = NEW_ARRAY(uint32_t, layout.spans.count)};
  size_t most = trace->world_size > LARGE_JOB && trace->rank > 0 ? MOST_SPANS_IN_LARGE_JOBS : MOST_SPANS;
  while (!join_short_spans(&joiner, most))
    joiner.grain = next_grain(joiner.grain);
  record_sample(timeline, step, &joiner, summary);
  record_spans(&joiner, summary);
  vec_free(&joiner.joined);
  free(joiner.position);
  layout_free(&layout);
}
