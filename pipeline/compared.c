#include "pipeline/compared.h"

#include "analyzers/compare/diff.h"

void compared_plan_for_gate(Compared *side) {
  side->rules.is_for_gate = true;
  plan_add(&side->summarizer.plan, view_by_place().grouping);
}

bool compared_open(Compared *side, const Strings *paths, const Request *request, Error *error) {
  Intake *intake = &side->summarizer.intake;
  return intake_list(intake, paths, request, error) && intake_peek(intake, error);
}

bool compared_is_table(const Compared *side) {
  const InputFormat *format = &side->summarizer.intake.inputs.inputs.items[0].format;
  return format->type != INPUT_TRACE && !format->is_baseline;
}

static void prepare(Compared *side, TimelineOptions options) {
  Summarizer *summarizer = &side->summarizer;
  summarizer->plan.records |= RECORD_BIT(RECORDS_OF_STEPS);
  summarizer->takes_baselines = !side->needs_traces && !summarizer->baseline_refusal;
  if (!side->needs_traces && summarizer->intake.inputs.inputs.items[0].format.type != INPUT_TRACE) {
    summarizer->takes_tables = true;
    summarizer->plan = (Plan){0};
    plan_add(&summarizer->plan, (Grouping){.keeps_splits_of_tables = true});
  }
  options.ignores_line_numbers = true; // they move with any edit above them
  summarizer_prepare(summarizer, &options, !side->rules.ignores_steps);
}

static bool find_runs(Compared *side, const Request *request, Error *error) {
  Census *census = &side->summarizer.intake.census;
  const Summary *summary = summarizer_main_type(&side->summarizer);
  if (summary->source == FROM_TABLES && breakdown_is_by(summary->breakdowns.items, BY_TABLE))
    notes_add(&census->notes, "an input holds several tables, and their mean is compared");
  side->rules.step_pattern = &request->timeline.step_pattern;
  return (!side->rules.is_for_gate || census_check_whole(census, error)) &&
         run_set_init(&side->runs, summary, side->rules, error);
}

bool compared_read(Compared *sides, size_t count, const Request *request, Error *error) {
  TimelineOptions options = request->timeline;
  options.steady_steps_only = !request->compares_wholes;
  for (size_t i = 0; i < count; i++)
    options.steady_steps_only &= !compared_is_table(&sides[i]);
  Intake *intakes[2] = {0};
  for (size_t i = 0; i < count; i++) {
    prepare(&sides[i], options);
    intakes[i] = &sides[i].summarizer.intake;
  }
  bool succeeded = intakes_read(intakes, count, request, error);
  for (size_t i = 0; i < count && succeeded; i++)
    succeeded = find_runs(&sides[i], request, error);
  return succeeded;
}

void compared_close(Compared *sides, size_t count, Result *result) {
  for (size_t i = 0; i < count; i++) {
    run_set_free(&sides[i].runs);
    summarizer_close(&sides[i].summarizer, result);
  }
}

GateRules default_gate_rules(const Request *request) {
  static const double USUAL_THRESHOLD_PCT = 5;
  double percent = request->threshold_pct > 0 ? request->threshold_pct : USUAL_THRESHOLD_PCT;
  return (GateRules){.threshold = percent / 100, .checks_time = true, .checks_memory = true};
}

bool compared_judge_and_diff(Compared sides[2], const Request *request, Report *verdict, Report *change,
                             Notes *notes, Error *error) {
  RunSet *before = &sides[BEFORE].runs, *after = &sides[AFTER].runs;
  Verdict worst = VERDICT_PASS;
  Error refusal;
  gate_add_checks(verdict);
  if (gate_compare(before, after, default_gate_rules(request), verdict, &worst, &refusal)) {
    gate_conclude(verdict, worst, before, after);
  } else {
    report_free(verdict);
    *verdict = (Report){0};
    notes_add(notes, "there is no verdict: %s", refusal.message);
  }
  View view = view_by_name();
  return diff_sides(before, after, &view, METRIC_WALL, change, error) && buffer_text(&change->headline);
}
