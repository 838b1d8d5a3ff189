#include "analyzers/compare/measure.h"

#include "analyzers/stack_totals.h"
#include "analyzers/step_figures.h"
#include "analyzers/tally.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"

#define METRIC_BIT(metric) (1U << (metric))

static StackMode stack_mode_of(ViewType view) {
  return view == VIEW_ANNOTATION ? STACK_ANNOTATION
         : view == VIEW_MODULE   ? STACK_MODULE
         : view == VIEW_FUNCTION ? STACK_FUNCTION
         : view == VIEW_STACK    ? STACK_PYTHON
                                 : STACK_MODE_COUNT;
}

static KeyList keys_of(ViewType view, bool has_modules) {
  KeyList keys = {0};
  if (view == VIEW_SHAPE)
    keys_add(&keys, KEY_SHAPE);
  if (view == VIEW_PLACED)
    keys_add(&keys, KEY_ANNOTATION);
  if (view == VIEW_PLACED && has_modules)
    keys_add(&keys, KEY_MODULE);
  return keys;
}

void measure_needs(const Measuring *measuring, TraceNeeds *needs) {
  step_figures_needs(needs);
  for (ViewType view = 0; view < VIEW_COUNT; view++) {
    if (!(measuring->views & VIEW_BIT(view)))
      continue;
    KeyList keys = keys_of(view, true);
    tally_needs(&keys, &(TallyOptions){.wall = true}, needs);
    if (stack_mode_of(view) != STACK_MODE_COUNT)
      stacks_needs(stack_mode_of(view), needs);
  }
}

static double figure_or_nan(int64_t figure) {
  return figure == BLANK ? NAN : (double)figure;
}

static Sample sample_of(const TimingRow *row, ViewType view) {
  const int64_t *figures = row->figures;
  int64_t memory = figures[FIGURE_SELF_CPU_MEM];
  add_recorded(&memory, figures[FIGURE_SELF_DEVICE_MEM]);
  return (Sample){{[METRIC_WALL] = figure_or_nan(figures[FIGURE_WALL]),
                   [METRIC_SELF_CPU] = figure_or_nan(figures[FIGURE_SELF_CPU]),
                   [METRIC_SELF_DEVICE] =
                       figure_or_nan(figures[view == VIEW_KERNEL ? FIGURE_DEVICE_TOTAL : FIGURE_SELF_DEVICE]),
                   [METRIC_CPU_TOTAL] = figure_or_nan(figures[FIGURE_CPU_TOTAL]),
                   [METRIC_DEVICE_TOTAL] = figure_or_nan(figures[FIGURE_DEVICE_TOTAL]),
                   [METRIC_MEMORY] = figure_or_nan(memory),
                   [METRIC_CALLS] = figure_or_nan(figures[FIGURE_CALLS]) / COUNT_UNIT}};
}

static void add_sample(Side *side, ViewType type, size_t run, RowKey key, Sample sample) {
  View *view = &side->views[type];
  Sample *sum = view_row_sample(side_row(side, view, key), run);
  for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
    view->metrics |= isnan(sample.value[metric]) ? 0 : METRIC_BIT(metric);
    sum->value[metric] += isnan(sample.value[metric]) ? 0 : sample.value[metric];
  }
}

static void add_timing_row(Side *side, ViewType view, size_t run, const TimingRow *row, double weight) {
  const TimingKey *key = row->key;
  Sample sample = sample_of(row, view);
  for (Metric metric = 0; metric < METRIC_COUNT; metric++)
    sample.value[metric] *= weight;
  if (view == VIEW_KERNEL && !kind_is_device(key->kind)) {
    if (!isnan(sample.value[METRIC_WALL]))
      add_sample(side, view, run, (RowKey){"(device idle)", .kind = KIND_OTHER},
                 (Sample){{sample.value[METRIC_WALL], NAN, NAN, NAN, NAN, NAN, NAN}});
    return;
  }
  Buffer name = {0};
  const char *shapes =
      view == VIEW_SHAPE && compare_text(key->keys[KEY_SHAPE], "[]") != 0 ? key->keys[KEY_SHAPE] : NULL;
  buffer_printf(&name, "%s%s%s", key->name, shapes ? " " : "", shapes ? shapes : "");
  bool is_placed = view == VIEW_PLACED;
  add_sample(side, view, run,
             (RowKey){buffer_text(&name), is_placed ? key->keys[KEY_ANNOTATION] : NULL,
                      is_placed ? key->keys[KEY_MODULE] : NULL, key->kind},
             sample);
  vec_free(&name);
}

static bool measure_rows(Side *side, ViewType view, Timeline *timeline, Error *error) {
  Timings timings = {
      .keys = keys_of(view, view == VIEW_PLACED && timeline_stacks(timeline, STACK_MODULE)->has_frames)};
  bool succeeded = tally_trace(&timings, timeline,
                               &(TallyOptions){.wall = true, .wall_to_kernels = view == VIEW_KERNEL}, error);
  vec_each (row, &timings.rows)
    add_timing_row(side, view, timeline->origin.run, row, 1);
  timings_free(&timings);
  return succeeded;
}

static bool measure_stacks(Side *side, ViewType view, Timeline *timeline, const Measuring *measuring,
                           Error *error) {
  StackTotals totals;
  stack_totals_init(&totals);
  bool succeeded = stack_totals_add(
      &totals, timeline, (StackCounting){stack_mode_of(view), .wall = true, .memory = true}, error);
  stack_totals_finish(&totals);
  bool keeps_paths = measuring->keeps_paths || view == VIEW_MODULE || view == VIEW_STACK;
  double device = totals.has_device ? 1 : NAN, memory = totals.has_memory ? 1 : NAN;
  Buffer name = {0};
  for (uint32_t node = 0; node < totals.figures.count; node++) {
    const StackFigures *figures = &totals.figures.items[node];
    if (!figures->is_used)
      continue;
    stack_tree_text(&totals.tree, node, keeps_paths ? SIZE_MAX : 1, &name);
    add_sample(side, view, timeline->origin.run,
               (RowKey){name.items, .kind = view == VIEW_ANNOTATION ? KIND_ANNOTATION : KIND_COUNT},
               (Sample){{[METRIC_WALL] = (double)figures->self[AMOUNT_WALL],
                         [METRIC_SELF_CPU] = (double)figures->self[AMOUNT_CPU],
                         [METRIC_SELF_DEVICE] = (double)figures->self[AMOUNT_DEVICE] * device,
                         [METRIC_CPU_TOTAL] = (double)figures->total[AMOUNT_CPU],
                         [METRIC_DEVICE_TOTAL] = (double)figures->total[AMOUNT_DEVICE] * device,
                         [METRIC_MEMORY] = (double)figures->self[AMOUNT_ALLOCATED] * memory,
                         [METRIC_CALLS] = (double)figures->calls}});
  }
  vec_free(&name);
  stack_totals_free(&totals);
  return succeeded;
}

static void measure_steps(Run *run, Timeline *timeline, const Measuring *measuring) {
  static const struct {
    RunFigure to;
    StepFigure from;
  } FIGURES[] = {{RUN_WALL, STEP_WALL},
                 {RUN_DEVICE_BUSY, STEP_DEVICE_BUSY},
                 {RUN_LAUNCHES, STEP_LAUNCHES},
                 {RUN_SYNCS, STEP_SYNCS},
                 {RUN_COPIED_BYTES, STEP_COPIED_BYTES},
                 {RUN_PEAK_DEVICE_MEM, STEP_PEAK_DEVICE_MEM},
                 {RUN_PEAK_CPU_MEM, STEP_PEAK_CPU_MEM}};
  const Selection *selection = timeline_selection(timeline);
  StepFigures *figures = step_figures(timeline);
  for (size_t step = 0; step < timeline_steps(timeline)->list.count; step++) {
    for (size_t i = 0; i < COUNT_OF(FIGURES) && is_selected(selection->steps, step); i++) {
      int64_t *sum = &run->value[FIGURES[i].to], value = figures[step].value[FIGURES[i].from];
      if (FIGURES[i].to >= RUN_PEAK_DEVICE_MEM)
        *sum = max_i64(*sum, value);
      else
        add_recorded(sum, value);
    }
  }
  free(figures);
  run->value[RUN_STEPS] =
      measuring->ignores_steps ? 1 : or_zero(run->value[RUN_STEPS]) + (int64_t)selection->step_count;
  const Trace *trace = timeline->trace;
  const int64_t *self = timeline_nesting(timeline)->self;
  for (size_t span = 0; span < trace->host.count; span++)
    add_recorded(&run->value[RUN_SELF_CPU], is_selected(selection->spans, span) ? self[span] : 0);
  for (size_t event = 0; event < trace->device.count; event++)
    add_recorded(&run->value[RUN_SELF_DEVICE],
                 is_selected(selection->device_events, event) ? trace->device.duration[event] : 0);
}

static bool is_kernel_launch(const char *name) {
  return strstr(name, "LaunchKernel") || strstr(name, "GraphLaunch") ||
         strstr(name, "LaunchCooperativeKernel");
}

// When its buffers fill, the profiler drops device events without a word, and the step looks faster.
static bool check_device_events(Timeline *timeline, Error *error) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch, *parent = timeline_nesting(timeline)->parent;
  bool *is_launch = names_where(timeline->trace, is_kernel_launch), *has_work = NEW_ZEROED(bool, host->count);
  for (size_t event = 0; event < device->count; event++) // the runtime's call may hold the driver's
    for (uint32_t call = launch[event]; call != NONE && host->kind[call] == KIND_RUNTIME && !has_work[call];
         call = parent[call])
      has_work[call] = true;
  size_t launches = 0, lost = 0;
  for (size_t span = 0; span < host->count; span++) {
    bool is_outermost = parent[span] == NONE || host->kind[parent[span]] != KIND_RUNTIME;
    if (host->kind[span] == KIND_RUNTIME && is_launch[host->name[span]] && is_outermost &&
        is_selected(timeline_selection(timeline)->spans, span)) {
      launches++;
      lost += !has_work[span];
    }
  }
  free(is_launch);
  free(has_work);
  return lost == 0 ||
         fail(error,
              "device events were lost: %zu of %zu kernel launches have no kernel, so the trace would "
              "look faster than it was; record it again with fewer steps, synchronize before the "
              "profiler stops, and capture CUDA graphs before it starts",
              lost, launches);
}

bool check_recorded_alike(const Side *first, const Side *second, const char *what, Error *error) {
  if (first->has_device != second->has_device)
    return fail(error,
                "%s has %s device events, unlike the other; record both with ProfilerActivity.CUDA, on a GPU",
                what, second->has_device ? "some" : "no");
  if (first->source == FROM_SUMMARY || second->source == FROM_SUMMARY)
    return true;
  if (first->hardware && second->hardware && strcmp(first->hardware, second->hardware) != 0)
    return fail(error, "%s ran on other hardware: %s, not %s; record both on one kind of machine", what,
                second->hardware, first->hardware);
  if (first->settings == second->settings)
    return true;
  Buffer settings = {0};
  add_setting_names(&settings, second->settings);
  buffer_add(&settings, ", not ");
  add_setting_names(&settings, first->settings);
  error_set(error, "%s has other profiler settings, which change its timings: %s; record both alike", what,
            buffer_text(&settings));
  vec_free(&settings);
  return false;
}

static bool note_circumstances(Side *side, Timeline *timeline, const Measuring *measuring, Error *error) {
  const Trace *trace = timeline->trace;
  Side seen = {.has_steps = !measuring->ignores_steps && timeline_steps(timeline)->are_marked,
               .has_device = trace->device.count > 0,
               .hardware =
                   trace->device_name ? pool_keep(&side->texts, trace_text(trace, trace->device_name)) : NULL,
               .settings = trace->settings};
  if (side->runs.count > 0 && seen.has_steps != side->has_steps)
    return fail(error, "this trace marks %s steps, unlike the others beside it",
                seen.has_steps ? "its" : "no");
  if (side->runs.count > 0 && measuring->is_for_gate &&
      !check_recorded_alike(side, &seen, "this trace", error))
    return false;
  side->has_steps = seen.has_steps;
  side->has_device |= seen.has_device;
  side->hardware = side->hardware ? side->hardware : seen.hardware;
  side->settings |= seen.settings;
  return true;
}

bool measure_trace(Side *side, Timeline *timeline, const Measuring *measuring, Error *error) {
  if (timeline_selection(timeline)->step_count == 0)
    return fail(error, "none of this trace's steps is in the range of --steps");
  if (!note_circumstances(side, timeline, measuring, error) ||
      (measuring->is_for_gate && !check_device_events(timeline, error)))
    return false;
  measure_steps(side_run(side, timeline->origin.run), timeline, measuring);
  for (ViewType view = 0; view < VIEW_COUNT; view++) {
    StackMode mode = stack_mode_of(view);
    if (!(measuring->views & VIEW_BIT(view)))
      continue;
    bool is_optional = measuring->views != VIEW_BIT(view);
    if (is_optional && (view == VIEW_KERNEL ? timeline->trace->device.count == 0
                                            : mode != STACK_MODE_COUNT &&
                                                  !timeline_require_frames(timeline, mode, &(Error){""})))
      continue;
    side->views[view].is_present = true;
    if (!(mode == STACK_MODE_COUNT ? measure_rows(side, view, timeline, error)
                                   : measure_stacks(side, view, timeline, measuring, error)))
      return false;
  }
  return true;
}

static bool is_step_row(const TimingKey *key, const Pattern *pattern) {
  return !kind_is_device(key->kind) &&
         (pattern->text ? pattern_matches(pattern, key->name) : starts_with(key->name, "ProfilerStep"));
}

// A row is averaged over the tables that list it, unless those that lack it are whole.
static double *row_weights(const Timings *summary, size_t *table_count) {
  Pool tables = {0}, names = {0}, pairs = {0};
  Vec(double) listings = {0};
  double *weights = NEW_ARRAY(double, summary->rows.count);
  vec_each (row, &summary->rows) {
    uint64_t name[] = {(uintptr_t)row->key->name, kind_is_device(row->key->kind)};
    uint32_t pair[] = {pool_intern(&names, name, sizeof name),
                       pool_intern(&tables, &row->key->keys[KEY_TABLE], sizeof(char *))};
    size_t known = pool_count(&pairs);
    vec_extend(&listings, pair[0] + 1, 0);
    listings.items[pair[0]] += pool_intern(&pairs, pair, sizeof pair) == known;
    weights[row - summary->rows.items] = pair[0];
  }
  *table_count = max_size(pool_count(&tables), 1);
  for (size_t i = 0; i < summary->rows.count && listings.items; i++)
    weights[i] = 1 / (summary->cut_sources ? listings.items[(size_t)weights[i]] : (double)*table_count);
  pool_free(&tables);
  pool_free(&names);
  pool_free(&pairs);
  vec_free(&listings);
  return weights;
}

bool measure_summary(Side *side, const Timings *summary, const Pattern *step_pattern,
                     const Measuring *measuring, Error *error) {
  if (measuring->views & VIEW_BIT(VIEW_SHAPE) && !keys_contain(&summary->keys, KEY_SHAPE))
    return fail(error,
                "this table has no input shapes; print it with key_averages(group_by_input_shape=True)");
  side->source = FROM_SUMMARY;
  side->is_cut = summary->cut_sources > 0;
  size_t tables;
  double *weights = row_weights(summary, &tables), steps = 0;
  for (size_t i = 0; i < summary->rows.count; i++) {
    const TimingRow *row = &summary->rows.items[i];
    if (timings_row_is_unknown(summary, row))
      continue;
    steps += is_step_row(row->key, step_pattern)
                 ? weights[i] * (double)or_zero(row->figures[FIGURE_CALLS]) / COUNT_UNIT
                 : 0;
    side->has_device |= row->figures[FIGURE_DEVICE_TOTAL] > 0 || row->figures[FIGURE_SELF_DEVICE] > 0;
    for (ViewType view = 0; view < VIEW_COUNT; view++) {
      side->views[view].is_present =
          measuring->views & VIEW_BIT(view) && stack_mode_of(view) == STACK_MODE_COUNT;
      if (side->views[view].is_present)
        add_timing_row(side, view, 0, row, weights[i]);
    }
  }
  free(weights);
  side->has_steps = !measuring->ignores_steps && steps >= 1 && steps < INT32_MAX;
  int64_t *figures = side_run(side, 0)->value;
  figures[RUN_STEPS] = side->has_steps ? llround(steps) : 1;
  figures[RUN_SELF_CPU] = summary->totals.self_cpu > 0 ? summary->totals.self_cpu / (int64_t)tables : BLANK;
  figures[RUN_SELF_DEVICE] = summary->totals.device > 0 ? summary->totals.device / (int64_t)tables : BLANK;
  return true;
}

static void drop_place(void *context, RowKey *key) {
  (void)context;
  key->annotation = key->module = NULL;
}

void measure_finish(Side *side) {
  if (!side->views[VIEW_NAME].is_present)
    side_regroup(side, &side->views[VIEW_PLACED], &side->views[VIEW_NAME], drop_place, NULL);
}
