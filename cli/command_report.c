#include "analyzers/compare/diff.h"
#include "analyzers/compare/gate.h"
#include "analyzers/findings/findings.h"
#include "analyzers/survey.h"
#include "cli/analysis_command.h"
#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/side_loader.h"
#include "render/findings_text.h"
#include "render/page.h"

enum { BASELINE, CANDIDATE };

typedef struct {
  const Options *options;
  SideLoader sides[2]; // without a baseline, only the candidate's inputs and reading are used
  Survey survey;
  Overview overview;
} ReportRun;

static bool read_both_sides(ReportRun *run, const Consumer *surveyor, Error *error) {
  const Options *options = run->options;
  const char *path = options->baseline_path;
  SideLoader *baseline = &run->sides[BASELINE], *candidate = &run->sides[CANDIDATE];
  baseline->measuring = candidate->measuring =
      (Measuring){.views = VIEW_BIT(VIEW_PLACED), .is_for_gate = true};
  candidate->alongside = surveyor;
  if (!side_loader_list(baseline, &(Strings){&path, 1, 1}, options, error))
    return false;
  if (side_loader_is_summary(baseline))
    return fail(error, "%s: --baseline takes traces or a baseline file; tracecsv diff compares tables", path);
  return side_loader_list(candidate, &options->operands, options, error) &&
         side_loader_read(baseline, options, true, error) &&
         side_loader_read(candidate, options, true, error);
}

static bool read_inputs(ReportRun *run, Error *error) {
  const Options *options = run->options;
  SideLoader *candidate = &run->sides[CANDIDATE];
  Consumer surveyor = {.command = options->command->name,
                       .timeline = options->timeline,
                       .needs_steps = true,
                       .take_trace = survey_add_trace,
                       .context = &run->survey};
  surveyor.timeline.steady_steps_only = true;
  if (!survey_start(&run->survey, &run->overview, &surveyor.needs, error))
    return false;
  if (options->baseline_path)
    return read_both_sides(run, &surveyor, error);
  return list_inputs(&options->operands, &candidate->inputs, error) &&
         destination_check(options, &candidate->inputs, error) &&
         pipeline_run(&candidate->inputs, &surveyor, (unsigned)options->threads, options->quiet,
                      &candidate->reading, error);
}

// Sides that the gate will not judge, such as those of two machines, are still worth comparing.
static bool compare(ReportRun *run, Error *error) {
  Overview *overview = &run->overview;
  Side *before = &run->sides[BASELINE].side, *after = &run->sides[CANDIDATE].side;
  GateRules rules = {
      .threshold = run->options->threshold_pct / 100, .checks_time = true, .checks_memory = true};
  Verdict verdict = VERDICT_PASS;
  Error refusal;
  gate_add_checks(&overview->verdict);
  if (gate_compare(before, after, rules, &overview->verdict, &verdict, &refusal)) {
    gate_conclude(&overview->verdict, verdict, before, after);
  } else {
    report_free(&overview->verdict);
    overview->verdict = (Report){0};
    notes_add(&overview->findings.notes, "there is no verdict: %s", refusal.message);
  }
  return diff_sides(before, after, VIEW_NAME, METRIC_WALL, &overview->change, error) &&
         buffer_text(&overview->change.headline);
}

// The report is passed around without what the program said on standard error.
static void describe_inputs(ReportRun *run) {
  Overview *overview = &run->overview;
  const Reading *reading = &run->sides[CANDIDATE].reading;
  const Strings *paths = &run->options->operands;
  const char *first = paths->count && strcmp(paths->items[0], "-") != 0 ? paths->items[0] : "standard input";
  buffer_add_utf8(&overview->subject, slice_of(first));
  if (paths->count > 1)
    buffer_printf(&overview->subject, " and %zu more", paths->count - 1);
  buffer_text(&overview->subject);
  notes_add_all(&overview->findings.notes, &reading->notes);
  Buffer warning = {0};
  for (Oddity oddity = 0; oddity < ODDITY_COUNT; oddity++, warning.count = 0) {
    if (reading->oddities.count[oddity] > 0) {
      reading_describe(reading, oddity, &warning);
      notes_add(&overview->findings.notes, "%s", buffer_text(&warning));
    }
  }
  vec_free(&warning);
}

static bool write_overview(ReportRun *run, Error *error) {
  describe_inputs(run);
  draw_findings(&run->overview);
  Destination destination;
  if (!destination_open(&destination, run->options, error))
    return false;
  Format format = run->options->format;
  (format == FORMAT_HTML       ? write_page
   : format == FORMAT_MARKDOWN ? write_markdown_findings
   : format == FORMAT_JSON     ? write_json_findings
                               : write_text_findings)(&destination.output, &run->overview);
  return destination_close(&destination, error);
}

ExitCode run_report(const Options *options, Error *error) {
  ReportRun run = {.options = options};
  bool succeeded = read_inputs(&run, error) && survey_finish(&run.survey, error) &&
                   (!options->baseline_path || compare(&run, error)) && write_overview(&run, error);
  ExitCode code = succeeded ? exit_code_for(&run.sides[CANDIDATE].reading, options) : EXIT_ERROR;
  // Text on standard output has the notes in it already.
  side_loaders_close(run.sides, 2,
                     options->quiet || !succeeded ||
                         (options->format != FORMAT_HTML && !options->output_path));
  if (succeeded && !options->quiet && options->format == FORMAT_HTML)
    say(NULL, run.overview.findings.headline.items);
  survey_free(&run.survey);
  overview_free(&run.overview);
  return code;
}
