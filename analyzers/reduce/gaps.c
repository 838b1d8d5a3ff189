// The devices' idle gaps: their sums by cause, and records of the longest.
#include "analyzers/replay/gaps.h"

#include "analyzers/reduce/reducers.h"
#include "model/advice.h"

static void count_gap(void *context, const Gap *gap) {
  RowFinder *finder = context;
  Subject subject = {gap->cause,
                     gap->cause,
                     gap->before != NONE ? gap->before : gap->device_event,
                     finder->steps ? gap->step : NONE,
                     true,
                     gap->from + (gap->to - gap->from) / 2};
  uint32_t item = gap->cause != NONE ? finder->timeline->trace->host.name[gap->cause]
                                     : (uint32_t)finder->names->count + gap->type;
  uint32_t variant = row_finder_variant(finder, subject), row = row_finder_recall(finder, variant, item);
  if (row == NONE)
    row = row_finder_add(finder, variant, item,
                         (RowKey){.name = gap_cause_name(finder->timeline, gap), .kind = KIND_OTHER});
  int64_t *figures = row_finder_row(finder, row)->figures;
  add_recorded(&figures[FIGURE_CALLS], COUNT_UNIT);
  add_recorded(&figures[FIGURE_WALL], gap->to - gap->from);
}

bool count_gaps(RowFinder *finder, Error *error) {
  (void)error;
  timeline_walk_gaps(finder->timeline, count_gap, finder);
  return true;
}

// Keeps between MOST_GAPS and twice as many of the longest so far.
typedef struct {
  Vec(Gap) gaps;
  int64_t too_short;
} Longest;

static inline bool is_longer(const void *list, uint32_t a, uint32_t b) {
  const Gap *gaps = list;
  return gaps[a].to - gaps[a].from > gaps[b].to - gaps[b].from;
}

static void keep_longest(Longest *longest) {
  size_t kept = min_size(longest->gaps.count, MOST_GAPS);
  uint32_t *order = rows_in_order(longest->gaps.count);
  sort_rows(order, longest->gaps.count, is_longer, longest->gaps.items);
  Gap *sorted = NEW_ARRAY(Gap, kept);
  for (size_t i = 0; i < kept; i++)
    sorted[i] = longest->gaps.items[order[i]];
  free(order);
  free(longest->gaps.items);
  longest->gaps.items = sorted;
  longest->gaps.count = longest->gaps.capacity = kept;
  longest->too_short = kept == MOST_GAPS ? sorted[kept - 1].to - sorted[kept - 1].from : 0;
}

static void offer_gap(void *context, const Gap *gap) {
  Longest *longest = context;
  if (gap->to - gap->from > longest->too_short)
    vec_push(&longest->gaps, *gap);
  if (longest->gaps.count == 2 * (size_t)MOST_GAPS)
    keep_longest(longest);
}

static Cell name_of_work(Table *records, const Trace *trace, uint32_t event) {
  return table_text(records, event == NONE ? NULL : trace_text(trace, trace->device.name[event]));
}

void add_gap_records(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  Table *records = &summary->records[RECORDS_OF_GAPS];
  Longest longest = {0};
  timeline_walk_gaps(timeline, offer_gap, &longest);
  keep_longest(&longest);
  vec_each (gap, &longest.gaps) {
    Cell *record = summary_add_record(summary, RECORDS_OF_GAPS);
    record[GAP_RANK].number = trace->rank;
    record[GAP_DEVICE] = table_text(records, trace_pid(trace, trace->device.thread[gap->device_event]));
    record[GAP_STEP].number = timeline_steps(timeline)->list.items[gap->step].number;
    record[GAP_START].number = gap->from - trace->start;
    record[GAP_IDLE].number = gap->to - gap->from;
    record[GAP_CAUSE] = table_text(records, gap_cause_name(timeline, gap));
    record[GAP_AFTER] = name_of_work(records, trace, gap->after);
    record[GAP_BEFORE] = name_of_work(records, trace, gap->before);
  }
  vec_free(&longest.gaps);
}
