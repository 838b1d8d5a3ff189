#include "cli/side_loader.h"

#include "cli/analysis_command.h"
#include "cli/destination.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/sheet_timings.h"

bool side_loader_list(SideLoader *loader, const Strings *paths, const Options *options, Error *error) {
  if (!list_inputs(paths, &loader->inputs, error) || !destination_check(options, &loader->inputs, error))
    return false;
  Input *first = loader->inputs.inputs.items;
  if (input_open(first, NULL, error))
    return true;
  error_locate(error, first->label);
  return false;
}

bool side_loader_is_summary(const SideLoader *loader) {
  const InputFormat *format = &loader->inputs.inputs.items[0].format;
  return format->type != INPUT_TRACE && !format->is_baseline;
}

static bool take_trace(void *context, Timeline *timeline, Error *error) {
  SideLoader *loader = context;
  size_t run = timeline->origin.run, known = pool_count(&loader->run_ranks);
  vec_extend(&loader->ranks_in_run, run + 1, 0);
  loader->ranks_in_run.items[run] +=
      pool_intern(&loader->run_ranks, (int64_t[]){(int64_t)run, timeline->trace->rank},
                  2 * sizeof(int64_t)) == known;
  if (loader->measuring.is_for_gate && oddities_first_loss(&timeline->trace->oddities) != ODDITY_COUNT)
    return true; // refused below, with the reason
  if (loader->alongside && !loader->alongside->take_trace(loader->alongside->context, timeline, error))
    return false;
  if (loader->budgets)
    budget_checks_add_trace(loader->budgets, timeline);
  return measure_trace(&loader->side, timeline, &loader->measuring, error);
}

static bool take_summary(SideLoader *loader, Sheets *sheets, Error *error) {
  Timings sum = {0};
  size_t count = sheets->list.count, at_once = sheets->delimiter ? 1 : count;
  bool succeeded = true;
  for (size_t first = 0; first < count && succeeded; first += at_once) {
    Timings part = {0};
    succeeded = sheets_to_timings(sheets, first, first + at_once, &part, error);
    sum.keys = first ? sum.keys : part.keys;
    timings_merge(&sum, &part, NULL);
    timings_free(&part);
  }
  if (keys_contain(&sum.keys, KEY_TABLE))
    notes_add(&loader->reading.notes, "an input holds several tables, and their mean is compared");
  succeeded = succeeded && measure_summary(&loader->side, &sum, &loader->timeline->step_pattern,
                                           &loader->measuring, error);
  if (succeeded && loader->budgets)
    budget_checks_add_summary(loader->budgets, &sum, loader->side.runs.items[0].value[RUN_STEPS]);
  timings_free(&sum);
  return succeeded;
}

static bool take_sheets(void *context, Sheets *sheets, const char *file, Error *error) {
  (void)file;
  SideLoader *loader = context;
  if (!sheets_are_baseline(sheets))
    return take_summary(loader, sheets, error);
  if (loader->budgets && loader->budgets->count > 0)
    return fail(
        error,
        "budgets need each step of the candidate, which a baseline file does not keep; use its traces");
  if (loader->measuring.ignores_steps)
    return fail(error, "--whole needs traces or tables, since a baseline file keeps only its steps");
  return sheets_to_baseline(sheets, &loader->side, error);
}

static bool check_whole(const SideLoader *loader, Error *error) {
  Oddity loss = oddities_first_loss(&loader->reading.oddities);
  if (loss != ODDITY_COUNT)
    return fail(error, "%s: %s, so it would look faster than it was; record it again",
                loader->reading.first_file[loss], ODDITY_INFO[loss].description);
  vec_each (ranks, &loader->ranks_in_run)
    if (*ranks != loader->ranks_in_run.items[0])
      return fail(
          error, "%s and the traces with it: one run has %zu rank%s and another %zu; a trace is missing",
          loader->inputs.inputs.items[0].label, *ranks, plural(*ranks), loader->ranks_in_run.items[0]);
  return true;
}

bool side_loader_read(SideLoader *loader, const Options *options, bool steady_steps_only, Error *error) {
  bool needs_traces = options->command->run == run_baseline || loader->alongside;
  Consumer consumer = {.command = options->command->name,
                       .needs = loader->alongside ? loader->alongside->needs : (TraceNeeds){0},
                       .timeline = options->timeline,
                       .needs_steps = !loader->measuring.ignores_steps,
                       .take_trace = take_trace,
                       .take_sheets = needs_traces ? NULL : take_sheets,
                       .context = loader};
  consumer.timeline.steady_steps_only = steady_steps_only;
  consumer.timeline.ignores_line_numbers = true; // they move with any edit above them
  loader->timeline = &options->timeline;
  measure_needs(&loader->measuring, &consumer.needs);
  if (!pipeline_run(&loader->inputs, &consumer, (unsigned)options->threads, options->quiet, &loader->reading,
                    error) ||
      (loader->measuring.is_for_gate && !check_whole(loader, error)))
    return false;
  if (loader->ranks_in_run.count > 0)
    loader->side.ranks = (int64_t)loader->ranks_in_run.items[0];
  measure_finish(&loader->side);
  return true;
}

void side_loaders_close(SideLoader *loaders, size_t count, bool quiet) {
  for (SideLoader *loader = loaders; loader < loaders + count; loader++) {
    Notes *notes = &loader->reading.notes;
    if (loader + 1 < loaders + count) {
      notes_add_all(&loader[1].reading.notes, notes);
      pool_free(notes);
    }
    reading_report(&loader->reading, quiet);
    reading_free(&loader->reading);
    input_list_free(&loader->inputs);
    vec_free(&loader->ranks_in_run);
    pool_free(&loader->run_ranks);
    side_free(&loader->side);
  }
}
