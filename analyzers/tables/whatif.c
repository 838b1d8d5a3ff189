// tracecsv whatif: the step's time after the user's change, or after each of the usual fixes.
#include "analyzers/replay/scaling.h"
#include "analyzers/tables/replay.h"

static const Column COLUMNS[WHATIF_COLUMN_COUNT] = {
    {"change", COLUMN_TEXT, SHOWN},   {"before_us", COLUMN_TIME, SHOWN},    {"after_us", COLUMN_TIME, SHOWN},
    {"delta_us", COLUMN_TIME, SHOWN}, {"delta_pct", COLUMN_PERCENT, SHOWN},
};

static bool plan_whatif(const Query *query, Plan *plan, Error *error) {
  (void)error;
  plan->records |= query->scaling ? RECORD_BIT(RECORDS_OF_CULPRITS) : 0;
  plan->records |=
      RECORD_BIT(RECORDS_OF_STEPS) | RECORD_BIT(RECORDS_OF_COLLECTIVES) | RECORD_BIT(RECORDS_OF_FORECASTS);
  return true;
}

static void add_row(Table *table, const Forecast *forecast, Fix fix) {
  Cell *row = table_add_row(table);
  row[WHATIF_CHANGE].text = FIX_NAMES[fix];
  row[WHATIF_BEFORE].number = forecast->before;
  row[WHATIF_AFTER].number = forecast->after[fix];
  row[WHATIF_DELTA].number = -forecast_gain(forecast, fix);
  row[WHATIF_DELTA_PCT].number = percent_of(row[WHATIF_DELTA].number, forecast->before);
}

void tabulate_fixes(const Forecast *forecast, Table *table) {
  table_add_columns(table, COLUMNS, WHATIF_COLUMN_COUNT);
  for (Fix fix = FIX_SCALES + 1; fix < FIX_COUNT; fix++)
    if (forecast->after[fix] != BLANK)
      add_row(table, forecast, fix);
  table_sort(table, &(SortKey){WHATIF_DELTA, false}, 1);
}

static bool has_matched(const Table *culprits, const Scale *scale) {
  for (size_t row = 0; row < culprits->row_count; row++)
    if (compare_text(table_row(culprits, row)[CULPRIT_NAME].text, scale->text) == 0)
      return true;
  return false;
}

// A misspelt name must not pass for a change that gains nothing.
static bool tabulate_scales(const Tabulation *job, const Forecast *forecast, Error *error) {
  Buffer change = {0};
  vec_each (scale, &job->query->scaling->list) {
    if (has_matched(&job->summary->records[RECORDS_OF_CULPRITS], scale))
      continue;
    if (scale->target == SCALES_NAMES)
      return fail(
          error,
          "--scale %s matches no span, Python frame or kernel in the steps; tracecsv timings lists the names",
          scale->text);
    notes_add(job->notes, "--scale %s changes nothing: the steps have no such work", scale->text);
  }
  vec_each (scale, &job->query->scaling->list)
    buffer_printf(&change, "%s%s", change.count > 0 ? ", " : "", scale->text);
  table_add_columns(job->table, COLUMNS, WHATIF_COLUMN_COUNT);
  add_row(job->table, forecast, FIX_SCALES);
  table_row(job->table, 0)[WHATIF_CHANGE] = table_text(job->table, buffer_text(&change));
  vec_free(&change);
  return true;
}

static void add_caveats(const Tabulation *job, const Forecast *forecast) {
  const Summary *summary = job->summary;
  if (summary->records[RECORDS_OF_COLLECTIVES].row_count > 0 && !forecast->joins_ranks)
    notes_add(job->notes,
              "the collectives keep their recorded length, waiting included; give all ranks' traces to "
              "replay them together");
  add_profiler_caveat(summary, job->notes);
}

void add_profiler_caveat(const Summary *summary, Notes *notes) {
  enum { HOST_BOUND_PCT = 20 };
  bool has_stacks = false;
  vec_each (facts, &summary->traces)
    has_stacks |= facts->settings & SETTING_STACKS;
  const Table *steps = &summary->records[RECORDS_OF_STEPS];
  if (has_stacks ||
      percent_of(table_sum(steps, STEP_IDLE), table_sum(steps, STEP_WALL)) > HOST_BOUND_PCT * 100)
    notes_add(notes, "a prediction holds for the profiled run, whose host the profiler slows%s",
              has_stacks ? ", most of all by recording Python's stacks" : "");
}

static bool tabulate(const Tabulation *job, Error *error) {
  Forecast forecast = forecast_steps(job->summary);
  if (forecast.before == BLANK)
    return fail(error, "there is no step to replay; tracecsv steps lists them");
  if (!job->query->scaling) {
    tabulate_fixes(&forecast, job->table);
    notes_add(job->notes, job->table->row_count > 0
                              ? "each row is replayed on its own, so the gains do not add up"
                              : "none of the usual fixes applies; --scale tries a change of your own");
  } else if (!tabulate_scales(job, &forecast, error)) {
    return false;
  }
  add_caveats(job, &forecast);
  return true;
}

const Tabulator WHATIF_TABLE = {plan_whatif, tabulate};
