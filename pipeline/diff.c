// tracecsv diff.
#include "analyzers/compare/diff.h"
#include "analyzers/compare/python_time.h"
#include "pipeline/arrange.h"
#include "pipeline/compared.h"
#include "pipeline/graphs.h"

typedef struct {
  View list[4]; // the best first
  size_t count;
} Views;

// Without --by, a flame graph takes the deepest stacks that both sides have.
static bool choose_views(const Request *request, Views *views, Error *error) {
  static const Dimension NESTINGS[] = {BY_STACK, BY_MODULE, BY_ANNOTATION};
  bool is_flame_graph = request->form == FORM_FLAME_GRAPH;
  for (size_t i = 0; i < COUNT_OF(NESTINGS) && is_flame_graph && !request->query.by; i++) {
    views->list[views->count] = view_of_frames(NESTINGS[i], true);
    views->list[views->count++].grouping.is_optional = true;
  }
  return view_parse(request->query.by, is_flame_graph, &views->list[views->count++], error);
}

static bool choose_metric(const Request *request, Metric *metric, Error *error) {
  size_t choice = METRIC_COUNT;
  if (request->query.metric &&
      !choose("--metric", request->query.metric, METRIC_NAMES, METRIC_CALLS, &choice, error))
    return false;
  *metric = (Metric)choice;
  return request->form != FORM_FLAME_GRAPH || *metric <= METRIC_SELF_DEVICE || *metric == METRIC_COUNT ||
         fail(error, "a flame graph needs a --metric that adds up: wall, self_cpu or self_device");
}

// Beside the rows, the sentence needs modules and Python's frames, and with several runs their quiet times.
static void plan_side(const Views *views, bool has_several_runs, Plan *plan) {
  const View *view = views->list;
  bool is_by_name = views->count == 1 && view->grouping.meaning == ROWS_OF_EVENTS && view->by.count == 0 &&
                    !view_is_of_kernels(view);
  bool names_modules = false;
  for (size_t i = 0; i < views->count && !is_by_name; i++) {
    plan_add(plan, views->list[i].grouping);
    names_modules |=
        dimensions_contain(&views->list[i].by, BY_MODULE) ||
        (views->list[i].grouping.meaning == ROWS_OF_FRAMES && views->list[i].grouping.nesting == BY_MODULE);
  }
  Grouping places = (has_several_runs || names_modules ? view_for_gate() : view_by_place()).grouping;
  if (is_by_name) {
    dimensions_add(&places.by, BY_FUNCTION);
    plan_add(plan, python_time_grouping());
  }
  if (is_by_name || has_several_runs || names_modules)
    plan_add(plan, places);
}

static bool compare(Compared sides[2], const Request *request, Report *report, Error *error) {
  Views views = {0};
  Metric metric;
  if (!choose_views(request, &views, error) || !choose_metric(request, &metric, error))
    return false;
  for (size_t side = 0; side < 2; side++) {
    sides[side].rules.ignores_steps = request->compares_wholes;
    if (request->compares_wholes)
      sides[side].summarizer.baseline_refusal =
          "--whole needs traces or tables, since a baseline file keeps only its steps";
    const InputList *list = &sides[side].summarizer.intake.inputs;
    plan_side(&views, list->inputs.count > 1 || list->inputs.items[0].format.is_summary,
              &sides[side].summarizer.plan);
  }
  if (!compared_read(sides, 2, request, error))
    return false;
  const RunSet *before = run_sets_main(&sides[BEFORE].runs), *after = run_sets_main(&sides[AFTER].runs);
  const View *view = views.list;
  while (view + 1 < views.list + views.count &&
         !(view_find(view, before->summary) && view_find(view, after->summary)))
    view++;
  for (size_t side = 0; side < 2; side++)
    if (compared_is_table(&sides[side]) && dimensions_contain(&view->by, BY_SHAPE) &&
        !view_find(view, run_sets_main(&sides[side].runs)->summary))
      return fail(error,
                  "%s: this table has no input shapes; print it with key_averages(group_by_input_shape=True)",
                  request->inputs.items[side]);
  Error unlike;
  if (!check_recorded_alike(before, after, "the second side", &unlike))
    notes_add(&report->notes, "%s", unlike.message);
  DiffRules rules = {view, metric, request->timeline.classes, request->form == FORM_FLAME_GRAPH};
  return diff_sides(&sides[BEFORE].runs, &sides[AFTER].runs, rules, report, error) &&
         arrange_table(&report->sections[0].table, request, &report->notes, error);
}

static bool diff(Compared sides[2], const Request *request, Report *report, Error *error) {
  if (request->inputs.count != 2)
    return fail(error, "diff takes two inputs, BEFORE and AFTER; put several runs in a folder");
  for (size_t side = 0; side < 2; side++)
    if (!compared_open_one(&sides[side], request->inputs.items[side], request, error))
      return false;
  InputList *before = &sides[BEFORE].summarizer.intake.inputs,
            *after = &sides[AFTER].summarizer.intake.inputs;
  bool wants_graphs =
      compare_text(request->query.by, "kind") == 0 || compare_text(request->query.by, "scope") == 0;
  return wants_graphs || input_is_graph(before->inputs.items)
             ? compare_graphs(before, after, request, report, error)
             : compare(sides, request, report, error);
}

bool answer_diff(const Request *request, Result *result, Error *error) {
  Compared sides[2] = {0};
  bool succeeded = diff(sides, request, &result->report, error);
  compared_close(sides, 2, result);
  return succeeded;
}
