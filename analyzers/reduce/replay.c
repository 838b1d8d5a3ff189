// Records of what each fix would change, and of its replay.
#include "analyzers/replay/replay.h"

#include "analyzers/reduce/reducers.h"
#include "analyzers/reduce/replay_culprits.h"
#include "analyzers/replay/scaling.h"
#include "analyzers/timeline/collectives.h"

typedef struct {
  Summary *summary;
  Timeline *timeline;
  Replayer replayer;
  Fix fix;
  int64_t stints;
} Recorder;

static void record_outlet(void *context, const Outlet *outlet) {
  Recorder *recorder = context;
  int64_t number = outlet->collective == NONE ? -++recorder->stints : outlet->collective;
  for (const Term *term = outlet->terms; term < outlet->terms + outlet->term_count; term++) {
    Cell *record = summary_add_record(recorder->summary, RECORDS_OF_FORECASTS);
    record[FORECAST_FIX].number = recorder->fix;
    record[FORECAST_OUTLET].number = number;
    record[FORECAST_FACTOR].number = fixed_point(outlet->factor, FORECAST_FACTOR_UNIT);
    record[FORECAST_SOURCE].number = term->source == NONE ? BLANK : (int64_t)term->source;
    record[FORECAST_SHIFT].number = term->shift;
  }
}

static void record_replay(Recorder *recorder, Fix fix, const Change *change) {
  recorder->fix = fix;
  recorder->stints = 0;
  replay_steps(&recorder->replayer, change, record_outlet, recorder);
}

// A scale that matches gets a culprit, so that one that matches in no trace can be told.
static void record_scales(Recorder *recorder, const Scaling *scaling) {
  Summary *summary = recorder->summary;
  Change change = {0};
  uint64_t matched = scaling_apply(scaling, recorder->timeline, &change);
  record_replay(recorder, FIX_SCALES, &change);
  change_free(&change);
  for (size_t i = 0; i < scaling->list.count; i++) {
    if (!(matched >> i & 1))
      continue;
    Cell *record = summary_add_record(summary, RECORDS_OF_CULPRITS);
    record[CULPRIT_FIX].number = FIX_SCALES;
    record[CULPRIT_NAME] = table_text(&summary->records[RECORDS_OF_CULPRITS], scaling->list.items[i].text);
  }
}

static void record_usual_fixes(Recorder *recorder) {
  Remedy remedies[FIX_COUNT] = {0};
  find_host_fixes(recorder->timeline, remedies);
  find_device_fixes(recorder->timeline, remedies);
  find_roofs(recorder->timeline, remedies);
  bool names_culprits = recorder->summary->records[RECORDS_OF_CULPRITS].columns.count > 0;
  if (names_culprits)
    find_memory_faults(recorder->timeline, remedies);
  for (Fix fix = 0; fix < FIX_COUNT; fix++) {
    Remedy *remedy = &remedies[fix];
    if (!change_is_empty(&remedy->change))
      record_replay(recorder, fix, &remedy->change);
    if (names_culprits)
      add_culprit_records(recorder->timeline, fix, remedy, recorder->summary);
    change_free(&remedy->change);
    vec_free(&remedy->targets);
  }
}

// For each of the timeline's collectives, its record in this trace, or NONE.
static uint32_t *number_recorded_collectives(Timeline *timeline) {
  const TraceCollectives *collectives = timeline_collectives(timeline);
  if (collectives->list.count == 0)
    return NULL;
  uint32_t *numbers = NEW_ARRAY(uint32_t, collectives->list.count), count = 0;
  for (size_t i = 0; i < collectives->list.count; i++)
    numbers[i] = collective_is_selected(timeline, &collectives->list.items[i]) ? count++ : NONE;
  return numbers;
}

void add_forecast_records(Timeline *timeline, Summary *summary) {
  const Scaling *scaling = timeline->options->scaling;
  uint32_t *collectives = number_recorded_collectives(timeline);
  Recorder recorder = {summary, timeline, replayer_new(timeline, collectives), FIX_NOTHING, 0};
  // A rank that a fix leaves as it is still feels it through the collectives.
  if (collectives)
    record_replay(&recorder, FIX_NOTHING, &(Change){0});
  if (scaling)
    record_scales(&recorder, scaling);
  else
    record_usual_fixes(&recorder);
  replayer_free(&recorder.replayer);
  free(collectives);
}
