#include "analyzers/compare/diff.h"
#include "cli/analysis_command.h"
#include "cli/destination.h"
#include "cli/graph_input.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/side_loader.h"
#include "render/documents.h"
#include "render/flame_graph.h"

// Without --by, a flame graph takes the deepest stacks that both sides have.
static const ViewType FLAME_VIEWS[] = {VIEW_STACK, VIEW_MODULE, VIEW_ANNOTATION, VIEW_NAME};

static bool read_sides(SideLoader sides[2], const Options *options, unsigned views, Error *error) {
  for (size_t i = 0; i < 2; i++)
    sides[i].measuring = (Measuring){.views = views,
                                     .keeps_paths = options->format == FORMAT_SVG,
                                     .ignores_steps = options->compares_wholes};
  bool steady_steps_only =
      !options->compares_wholes && !side_loader_is_summary(&sides[0]) && !side_loader_is_summary(&sides[1]);
  return side_loader_read(&sides[0], options, steady_steps_only, error) &&
         side_loader_read(&sides[1], options, steady_steps_only, error);
}

static bool compare(SideLoader sides[2], const Options *options, Report *report, Error *error) {
  const Query *query = &options->query;
  size_t view = VIEW_NAME, metric = METRIC_COUNT;
  if ((query->by && !choose("--by", query->by, VIEW_NAMES, VIEW_PLACED, &view, error)) ||
      (query->metric && !choose("--metric", query->metric, METRIC_NAMES, METRIC_CALLS, &metric, error)))
    return false;
  if (options->format == FORMAT_SVG && metric > METRIC_SELF_DEVICE && metric != METRIC_COUNT)
    return fail(error, "a flame graph needs a --metric that adds up: wall, self_cpu or self_device");
  bool picks_view = options->format == FORMAT_SVG && !query->by;
  unsigned views = VIEW_BIT(view);
  for (size_t i = 0; i < COUNT_OF(FLAME_VIEWS) && picks_view; i++)
    views |= VIEW_BIT(FLAME_VIEWS[i]);
  if (!read_sides(sides, options, views, error))
    return false;
  Side *before = &sides[0].side, *after = &sides[1].side;
  for (size_t i = COUNT_OF(FLAME_VIEWS); picks_view && i-- > 0;)
    view = before->views[FLAME_VIEWS[i]].is_present && after->views[FLAME_VIEWS[i]].is_present
               ? FLAME_VIEWS[i]
               : view;
  Error unlike;
  if (!check_recorded_alike(before, after, "the second side", &unlike))
    notes_add(&report->notes, "%s", unlike.message);
  return diff_sides(before, after, (ViewType)view, (Metric)metric, report, error);
}

static bool write_comparison(Report *report, const Options *options, Error *error) {
  Table *table = &report->sections[0].table;
  Destination destination;
  const char *headline = buffer_text(&report->headline);
  if (!arrange_table(table, options, &report->notes, error) ||
      !destination_open(&destination, options, error))
    return false;
  Output *output = &destination.output;
  bool is_document = options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN;
  if (is_document)
    (options->format == FORMAT_TABLE ? write_text_report : write_markdown_report)(output, report);
  else if (options->format == FORMAT_SVG)
    write_flame_graph(output, table, (FlameGraph){headline, DIFF_AFTER, DIFF_BEFORE});
  else
    write_table(output, table, options->format);
  if (!is_document && !options->quiet) {
    say(NULL, headline);
    say_notes(&report->notes);
  }
  return destination_close(&destination, error);
}

static bool diff(SideLoader sides[2], const Options *options, Report *report, Error *error) {
  for (size_t i = 0; i < 2; i++)
    if (!side_loader_list(&sides[i], &(Strings){&options->operands.items[i], 1, 1}, options, error))
      return false;
  bool wants_graphs =
      compare_text(options->query.by, "kind") == 0 || compare_text(options->query.by, "scope") == 0;
  if (!wants_graphs && !input_is_graph(sides[0].inputs.inputs.items))
    return compare(sides, options, report, error) && write_comparison(report, options, error);
  Options rest = without_filters(options);
  return compare_graph_inputs(&sides[0].inputs, &sides[1].inputs, options, report, error) &&
         write_comparison(report, &rest, error);
}

ExitCode run_diff(const Options *options, Error *error) {
  SideLoader sides[2] = {0};
  Report report = {0};
  bool succeeded = (options->operands.count == 2 ||
                    fail(error, "diff takes two inputs, BEFORE and AFTER; put several runs in a folder")) &&
                   diff(sides, options, &report, error);
  ExitCode code = succeeded ? EXIT_DONE : EXIT_ERROR;
  for (size_t i = 0; i < 2 && code == EXIT_DONE; i++)
    code = exit_code_for(&sides[i].reading, options);
  side_loaders_close(sides, 2, options->quiet || !succeeded);
  report_free(&report);
  return code;
}
