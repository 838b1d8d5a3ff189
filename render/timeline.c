#include "render/timeline.h"

#include "base/sort.h"
#include "render/html.h"

enum { MOST_LABEL_BYTES = 120000, MOST_TICKS = 1000000000 };

static const char *const ROLE_NAMES[] = {[LANE_OF_PATH] = "path",
                                         [LANE_OF_PHASES] = "phases",
                                         [LANE_OF_THREAD] = "thread",
                                         [LANE_OF_STREAM] = "stream"};

typedef struct {
  const char *name, *category;
} Label;

typedef struct {
  const SampledStep *sample;
  int64_t tick;     // in nanoseconds: times are whole ticks, which bounds their digits
  Pool labels;      // of Label
  uint32_t *places; // by label: its position in the page's list
  size_t unnamed;   // labels that did not fit
} Writer;

static uint32_t label_of(Writer *writer, const Cell *span) {
  Label label = {span[span[SPAN_LANE_ROLE].number == LANE_OF_STREAM ? SPAN_SHORT_NAME : SPAN_NAME].text,
                 span[SPAN_CATEGORY].text};
  return pool_intern(&writer->labels, &label, sizeof label);
}

// Those with the most time come first. The ones that do not fit share the last entry.
static void add_labels(Buffer *out, Writer *writer) {
  const Table *spans = &writer->sample->spans;
  Vec(int64_t) lightness = {0};
  for (size_t row = 0; row < spans->row_count; row++) {
    uint32_t label = label_of(writer, table_row(spans, row));
    vec_extend(&lightness, (size_t)label + 1, 0);
    add_to(&lightness.items[label], -max_i64(table_row(spans, row)[SPAN_DURATION].number, 0));
  }
  size_t count = lightness.count, start = out->count;
  uint32_t *order = rows_in_order(count), listed = 0;
  sort_rows_by(order, count, lightness.items);
  writer->places = NEW_ARRAY(uint32_t, count);
  buffer_add(out, "<ol hidden>");
  for (size_t i = 0; i < count; i++) {
    const Label *label = pool_key(&writer->labels, order[i]);
    writer->places[order[i]] = listed;
    if (out->count - start > MOST_LABEL_BYTES)
      continue;
    buffer_add(out, "<li title=\"");
    add_label(out, label->category ? label->category : "");
    buffer_add(out, "\">");
    add_op_label(out, label->name);
    buffer_add(out, "</li>");
    listed++;
  }
  buffer_add(out, "<li title=other>(name left out)</li></ol>\n");
  writer->unnamed = count - listed;
  free(order);
  vec_free(&lightness);
}

// Its start after that of the span before, its duration, its label, its time on the path, how many more it
// joins, and its launch plus one. Zeros at the end are left out.
static void add_span(Buffer *out, Writer *writer, const Cell *span, int64_t *start_before) {
  int64_t start = or_zero(span[SPAN_START].number) / writer->tick,
          fields[] = {(int64_t)((uint64_t)start - (uint64_t)*start_before),
                      or_zero(span[SPAN_DURATION].number) / writer->tick,
                      writer->places[label_of(writer, span)],
                      or_zero(span[SPAN_ON_PATH].number) / writer->tick,
                      max_i64(span[SPAN_COUNT].number, 1) - 1,
                      span[SPAN_LAUNCH].number == BLANK ? 0 : (uint32_t)span[SPAN_LAUNCH].number + 1};
  size_t count = COUNT_OF(fields);
  while (count > 1 && fields[count - 1] == 0)
    count--;
  for (size_t i = 0; i < count; i++)
    buffer_printf(out, "%jd%c", (intmax_t)fields[i], i + 1 < count ? ',' : ' ');
  *start_before = start;
}

static void begin_lane(Buffer *out, const Cell *span) {
  size_t role = min_size((size_t)span[SPAN_LANE_ROLE].number, LANE_OF_STREAM);
  buffer_printf(out, "<p hidden data-role=%s title=\"", ROLE_NAMES[role]);
  add_label(out, span[SPAN_LANE_NAME].text ? span[SPAN_LANE_NAME].text : "");
  buffer_add(out, "\">");
}

static void add_lanes(Buffer *out, Writer *writer) {
  const Table *spans = &writer->sample->spans;
  int64_t start = 0;
  for (size_t row = 0; row < spans->row_count; row++) {
    const Cell *span = table_row(spans, row), *before = row > 0 ? table_row(spans, row - 1) : NULL;
    bool begins_lane = !before || before[SPAN_LANE].number != span[SPAN_LANE].number;
    if (begins_lane) {
      buffer_add(out, before ? "</i></p>\n" : "");
      begin_lane(out, span);
    }
    if (begins_lane || before[SPAN_LEVEL].number != span[SPAN_LEVEL].number) {
      buffer_printf(out, "%s<i%s>", begins_lane ? "" : "</i>",
                    span[SPAN_LEVEL].number == PATH_LEVEL ? " class=marks" : "");
      start = 0;
    }
    add_span(out, writer, span, &start);
  }
  buffer_add(out, "</i></p>\n");
}

static void add_omissions(Buffer *out, const Writer *writer) {
  const Cell *facts = writer->sample->facts;
  if (facts[SAMPLE_GRAIN].number > 0) {
    buffer_add(out, " To keep the page small, neighbours under ");
    add_duration(out, (double)facts[SAMPLE_GRAIN].number);
    buffer_add(out, " are joined, and what is inside such short spans is left out.");
  }
  if (facts[SAMPLE_TOO_DEEP].number > 0)
    buffer_printf(out, " Spans more than %d deep are left out: %jd.", PATH_LEVEL,
                  (intmax_t)facts[SAMPLE_TOO_DEEP].number);
  if (facts[SAMPLE_LOST_LANES].number > 0)
    buffer_printf(out, " The least busy threads and streams are left out: %jd.",
                  (intmax_t)facts[SAMPLE_LOST_LANES].number);
  if (writer->unnamed > 0)
    buffer_printf(out, " The names with the least time are left out: %zu.", writer->unnamed);
}

static void add_caption(Buffer *out, const Writer *writer) {
  const Cell *facts = writer->sample->facts;
  buffer_add(out, facts[SAMPLE_STEP].number == BLANK ? "<p class=\"hint caption\">The trace takes "
                                                     : "<p class=\"hint caption\">This step takes ");
  add_duration(out, (double)facts[SAMPLE_WALL].number);
  buffer_add(out, facts[SAMPLE_STEP].number == BLANK ? "." : ", close to the median.");
  if (facts[SAMPLE_LENGTH].number / 101 > facts[SAMPLE_WALL].number / 100)
    buffer_add(out, " The host begins it while the GPU is still in the step before.");
  add_omissions(out, writer);
  buffer_add(out, "</p>");
}

static void add_timeline(Buffer *out, const SampledStep *sample) {
  int64_t length = max_i64(sample->facts[SAMPLE_LENGTH].number, 1);
  Writer writer = {sample, .tick = length / MOST_TICKS + 1};
  buffer_printf(out, "<div class=timeline data-length=%jd data-tick=%jd>\n", (intmax_t)length,
                (intmax_t)writer.tick);
  add_labels(out, &writer);
  add_lanes(out, &writer);
  add_caption(out, &writer);
  buffer_add(out, "</div>");
  free(writer.places);
  pool_free(&writer.labels);
}

// "rank 3 (straggler), decode step 12"
static const char *name_tab(Buffer *name, const Cell *facts, int64_t straggler) {
  int64_t rank = facts[SAMPLE_RANK].number;
  name->count = 0;
  if (rank != BLANK)
    buffer_printf(name, "rank %jd%s, ", (intmax_t)rank, rank == straggler ? " (straggler)" : "");
  if (facts[SAMPLE_STEP].number == BLANK)
    buffer_add(name, "whole trace");
  else
    buffer_printf(name, "%s%sstep %jd", facts[SAMPLE_TYPE].text ? facts[SAMPLE_TYPE].text : "",
                  facts[SAMPLE_TYPE].text ? " " : "", (intmax_t)facts[SAMPLE_STEP].number);
  return buffer_text(name);
}

// The straggler's comes first, and then the first of each type, since later ones may not fit.
static Rows order_samples(const SampledSteps *samples, int64_t straggler) {
  int64_t *turn = NEW_ZEROED(int64_t, samples->count);
  bool has_straggler = false;
  for (size_t i = 0; i < samples->count; i++) {
    const Cell *facts = samples->items[i].facts;
    if (i > 0 && compare_text(facts[SAMPLE_TYPE].text, samples->items[i - 1].facts[SAMPLE_TYPE].text) == 0)
      turn[i] = 1;
    if (!has_straggler && straggler != BLANK && facts[SAMPLE_RANK].number == straggler) {
      has_straggler = true;
      turn[i] = -1;
    }
  }
  Rows order = {rows_in_order(samples->count), samples->count, samples->count};
  sort_rows_by(order.items, order.count, turn);
  free(turn);
  return order;
}

void add_timelines(Buffer *out, const Diagnosis *diagnosis, size_t most_bytes) {
  int64_t straggler = diagnosis_straggler(diagnosis);
  Rows order = order_samples(&diagnosis->samples, straggler);
  Buffer name = {0};
  size_t start = out->count, drawn = 0;
  buffer_add(out, "<div class=tabs>");
  vec_each (position, &order) {
    const SampledStep *sample = &diagnosis->samples.items[*position];
    size_t tab_start = out->count;
    begin_tab(out, "sample", drawn, name_tab(&name, sample->facts, straggler));
    add_timeline(out, sample);
    buffer_add(out, "</div>\n");
    if (drawn > 0 && out->count - start > most_bytes)
      out->count = tab_start;
    else
      drawn++;
  }
  buffer_add(out, "</div><noscript><p class=hint>A script draws the timeline.</p></noscript>");
  size_t ranks = diagnosis->parts[PART_RANKS].row_count;
  if (drawn < order.count || ranks > MOST_SAMPLES)
    buffer_add(out, "<p class=hint>Only some timelines are here. For another, make the report with "
                    "<code>--ranks</code> or <code>--step-type</code>.</p>");
  vec_free(&name);
  vec_free(&order);
}
