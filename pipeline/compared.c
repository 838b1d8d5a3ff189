#include "pipeline/compared.h"

#include "analyzers/compare/diff.h"

void compared_plan_for_gate(Compared *side) {
  side->rules.is_for_gate = true;
  plan_add(&side->summarizer.plan, view_for_gate().grouping);
}

bool compared_open(Compared *side, const Strings *paths, const Request *request, Error *error) {
  Intake *intake = &side->summarizer.intake;
  return intake_list(intake, paths, request, error) && intake_peek(intake, error);
}

bool compared_is_table(const Compared *side) {
  const InputFormat *format = &side->summarizer.intake.inputs.inputs.items[0].format;
  return format->type != INPUT_TRACE && !format->is_baseline;
}

static bool is_baseline(const Compared *side) {
  return side->summarizer.intake.inputs.inputs.items[0].format.is_baseline;
}

static void prepare(Compared *side, TimelineOptions options) {
  Summarizer *summarizer = &side->summarizer;
  summarizer->plan.records |= RECORD_BIT(RECORDS_OF_STEPS);
  summarizer->keeps_types_apart = options.steady_steps_only;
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
  side->rules.step_pattern = &request->timeline.step_pattern;
  if (side->rules.is_for_gate && !census_check_whole(census, error))
    return false;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    const Summary *summary = &side->summarizer.of_type[type];
    if (summary->source == FROM_TABLES && breakdown_is_by(summary->breakdowns.items, BY_TABLE))
      notes_add(&census->notes, "an input holds several tables, and their mean is compared");
    if (!run_set_init(&side->runs.of_type[type], summary, side->rules, error))
      return false;
  }
  return run_sets_count_runs(&side->runs) > 0 ||
         fail(error, "%s: there is no step to compare; tracecsv steps lists them",
              side->summarizer.intake.inputs.inputs.items[0].label);
}

// Reads either the baselines among the sides, or the rest.
static bool read_some(Compared *sides, size_t count, bool of_baselines, TimelineOptions options,
                      const Request *request, Error *error) {
  Intake **intakes = NEW_ARRAY(Intake *, count);
  size_t chosen = 0;
  for (size_t i = 0; i < count; i++) {
    if (is_baseline(&sides[i]) == of_baselines) {
      prepare(&sides[i], options);
      intakes[chosen++] = &sides[i].summarizer.intake;
    }
  }
  bool succeeded = chosen == 0 || intakes_read(intakes, chosen, request, error);
  free((void *)intakes);
  for (size_t i = 0; i < count && succeeded; i++)
    succeeded = is_baseline(&sides[i]) != of_baselines || find_runs(&sides[i], request, error);
  return succeeded;
}

// What the user asks for now comes first.
static bool choose_steps_like(Compared *baseline, TimelineOptions *options, Error *error) {
  const BaselineFacts *facts = &run_sets_main(&baseline->runs)->summary->baseline;
  options->only_marked_steps |= facts->version == 1;
  if (facts->has_step_range && !options->has_step_range) {
    options->has_step_range = true;
    options->step_range = (Range){facts->first_step, facts->last_step};
  }
  if (!facts->step_name || options->step_pattern.text)
    return true;
  if (!pattern_compile(&baseline->step_name, facts->step_name, error))
    return false;
  options->step_pattern = baseline->step_name;
  return true;
}

// A baseline has no steps to choose from, but its types can be told apart.
static void keep_chosen_types(Compared *baseline, unsigned types) {
  for (StepType type = TYPE_UNKNOWN + 1; type < STEP_TYPE_COUNT && types; type++)
    if (!(types & STEP_TYPE_BIT(type)))
      baseline->runs.of_type[type].runs.count = 0;
}

bool compared_read(Compared *sides, size_t count, const Request *request, Error *error) {
  TimelineOptions options = request->timeline;
  options.steady_steps_only = !request->compares_wholes;
  if (!read_some(sides, count, true, (TimelineOptions){0}, request, error))
    return false;
  for (size_t i = 0; i < count; i++) {
    // A table covers all of its trace, and knows only the steps that are marked.
    options.steady_steps_only &= !compared_is_table(&sides[i]);
    options.only_marked_steps |= compared_is_table(&sides[i]);
    if (!is_baseline(&sides[i]))
      continue;
    if (options.within)
      return fail(error, "--within needs traces, and a baseline file keeps only whole steps");
    if (!choose_steps_like(&sides[i], &options, error))
      return false;
    keep_chosen_types(&sides[i], options.step_types);
  }
  return read_some(sides, count, false, options, request, error);
}

void compared_close(Compared *sides, size_t count, Result *result) {
  for (size_t i = 0; i < count; i++) {
    for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
      run_set_free(&sides[i].runs.of_type[type]);
    pattern_free(&sides[i].step_name);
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
  RunSets *before = &sides[BEFORE].runs, *after = &sides[AFTER].runs;
  Ruling ruling;
  Error refusal;
  gate_add_checks(verdict);
  if (gate_compare(before, after, default_gate_rules(request), verdict, &ruling, &refusal)) {
    gate_conclude(verdict, ruling.verdict, before, after);
  } else {
    report_free(verdict);
    *verdict = (Report){0};
    notes_add(notes, "there is no verdict: %s", refusal.message);
  }
  View view = view_by_name();
  return diff_sides(before, after, (DiffRules){&view, METRIC_WALL, request->timeline.classes, true}, change,
                    error);
}
