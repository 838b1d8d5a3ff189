#include "analyzers/compare/run_set.h"

static bool check_alike(const TraceFacts *first, const TraceFacts *second, bool are_traces, const char *what,
                        Error *error) {
  if (first->has_device != second->has_device)
    return fail(error,
                "%s has %s device events, unlike the other; record both with ProfilerActivity.CUDA, on a GPU",
                what, second->has_device ? "some" : "no");
  if (!are_traces)
    return true;
  if (first->hardware && second->hardware && strcmp(first->hardware, second->hardware) != 0)
    return fail(error, "%s ran on other hardware: %s, not %s; record both on one kind of machine", what,
                second->hardware, first->hardware);
  if (first->marks_steps && second->marks_steps && first->step_rule != second->step_rule &&
      first->step_rule != STEP_RULE_COUNT && second->step_rule != STEP_RULE_COUNT)
    return fail(
        error,
        "%s has its steps by the rule '%s', and the other by '%s', so they may not be the same thing; "
        "record both with prof.step(), or give both one --step-name",
        what, STEP_RULE_NAMES[second->step_rule], STEP_RULE_NAMES[first->step_rule]);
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

bool check_recorded_alike(const RunSet *first, const RunSet *second, const char *what, Error *error) {
  return check_alike(&first->circumstances, &second->circumstances,
                     first->source != FROM_TABLES && second->source != FROM_TABLES, what, error);
}

static bool check_trace(const RunSet *set, const TraceFacts *facts, RunRules rules, Error *error) {
  if (facts->step_count == 0)
    return fail(error, "none of this trace's steps is in the range of --steps");
  if (set->runs.count > 0 && !rules.ignores_steps && facts->marks_steps != set->circumstances.marks_steps)
    return fail(error, "this trace marks %s steps, unlike the others beside it",
                facts->marks_steps ? "its" : "no");
  if (!rules.is_for_gate)
    return true;
  if (set->runs.count > 0 && !check_alike(&set->circumstances, facts, true, "this trace", error))
    return false;
  return facts->lost_kernels <= 0 ||
         fail(error,
              "device events were lost: %jd of %jd kernel launches have no kernel, so the trace would "
              "look faster than it was; record it again with fewer steps, synchronize before the "
              "profiler stops, and capture CUDA graphs before it starts",
              (intmax_t)facts->lost_kernels, (intmax_t)facts->kernel_launches);
}

static void add_trace(RunSet *set, const TraceFacts *facts, RunRules rules) {
  TraceFacts *shared = &set->circumstances;
  shared->marks_steps = facts->marks_steps && !rules.ignores_steps;
  shared->step_rule = facts->step_rule;
  shared->has_device |= facts->has_device;
  shared->hardware = shared->hardware ? shared->hardware : facts->hardware;
  shared->settings |= facts->settings;
  vec_extend(&set->positions, facts->origin.run + 1, NONE);
  uint32_t *position = &set->positions.items[facts->origin.run];
  if (*position == NONE) {
    *position = (uint32_t)set->runs.count;
    shared->shapes =
        set->runs.count == 0 || compare_text(shared->shapes, facts->shapes) == 0 ? facts->shapes : NULL;
    vec_push(&set->runs, *facts);
  } else {
    TraceFacts *run = &set->runs.items[*position];
    run->step_count += facts->step_count;
    for (StepColumn column = 0; column < STEP_COLUMN_COUNT; column++)
      step_total_add(&run->step_totals[column], facts->step_totals[column], column);
    add_recorded(&run->totals.self_cpu, facts->totals.self_cpu);
    add_recorded(&run->totals.device, facts->totals.device);
  }
  if (rules.ignores_steps)
    set->runs.items[*position].step_count = 1;
}

static bool count_ranks(RunSet *set, RunRules rules, Error *error) {
  size_t *ranks = NEW_ZEROED(size_t, set->runs.count), uneven = 0;
  Pool seen = {0};
  vec_each (facts, &set->summary->traces) {
    size_t known = pool_count(&seen);
    int64_t key[] = {(int64_t)facts->origin.run, facts->rank};
    ranks[set->positions.items[facts->origin.run]] += pool_intern(&seen, key, sizeof key) == known;
  }
  while (uneven < set->runs.count && ranks[uneven] == ranks[0])
    uneven++;
  set->ranks = (int64_t)ranks[0];
  bool is_whole =
      !rules.is_for_gate || uneven == set->runs.count ||
      fail(error, "%s and the traces with it: one run has %zu rank%s and another %zu; a trace is missing",
           set->runs.items[0].origin.file, ranks[uneven], plural(ranks[uneven]), ranks[0]);
  pool_free(&seen);
  free(ranks);
  return is_whole;
}

// A row is averaged over the tables that list it, unless those that lack it are whole. Returns their number.
static size_t weigh_rows(RunSet *set, const Breakdown *rows) {
  Pool tables = {0}, names = {0}, pairs = {0};
  Vec(double) listings = {0};
  uint32_t *name_of_row = NEW_ARRAY(uint32_t, rows->rows.count);
  for (size_t i = 0; i < rows->rows.count; i++) {
    RowKey key = breakdown_key(rows, i);
    uint64_t name[] = {(uintptr_t)key.name, kind_is_device(key.kind)};
    uint32_t pair[] = {pool_intern(&names, name, sizeof name),
                       pool_intern(&tables, &key.values[BY_TABLE], sizeof(char *))};
    size_t known = pool_count(&pairs);
    vec_extend(&listings, pair[0] + 1, 0);
    listings.items[pair[0]] += pool_intern(&pairs, pair, sizeof pair) == known;
    name_of_row[i] = pair[0];
  }
  size_t count = max_size(pool_count(&tables), 1);
  set->row_weights = NEW_ZEROED(double, rows->rows.count);
  for (size_t i = 0; i < rows->rows.count && listings.items; i++)
    if (!breakdown_row_is_unknown(rows, &rows->rows.items[i]))
      set->row_weights[i] = 1 / (rows->cut_tables ? listings.items[name_of_row[i]] : (double)count);
  pool_free(&tables);
  pool_free(&names);
  pool_free(&pairs);
  vec_free(&listings);
  free(name_of_row);
  return count;
}

static bool is_step_row(RowKey key, const Pattern *pattern) {
  return !kind_is_device(key.kind) &&
         (pattern->text ? pattern_matches(pattern, key.name) : starts_with(key.name, "ProfilerStep"));
}

// Printed tables and CSVs are one run, which knows its steps only from their row.
static void add_tables(RunSet *set, RunRules rules) {
  const Breakdown *rows = set->summary->breakdowns.items;
  int64_t tables = (int64_t)weigh_rows(set, rows);
  TraceFacts run = blank_facts();
  double steps = 0;
  for (size_t i = 0; i < rows->rows.count; i++) {
    const int64_t *figures = rows->rows.items[i].figures;
    if (is_step_row(breakdown_key(rows, i), rules.step_pattern))
      steps += set->row_weights[i] * (double)or_zero(figures[FIGURE_CALLS]) / COUNT_UNIT;
    run.has_device |=
        set->row_weights[i] > 0 && (figures[FIGURE_DEVICE_TOTAL] > 0 || figures[FIGURE_SELF_DEVICE] > 0);
  }
  run.marks_steps = steps >= 1 && steps < INT32_MAX;
  run.step_count = run.marks_steps ? llround(steps) : 1;
  run.totals.self_cpu = rows->totals.self_cpu > 0 && !(rows->guessed_totals & FIGURE_BIT(FIGURE_SELF_CPU))
                            ? rows->totals.self_cpu / tables
                            : BLANK;
  run.totals.device = rows->totals.device > 0 && !(rows->guessed_totals & FIGURE_BIT(FIGURE_SELF_DEVICE))
                          ? rows->totals.device / tables
                          : BLANK;
  set->is_cut = rows->cut_tables > 0;
  add_trace(set, &run, rules);
}

bool run_set_init(RunSet *set, const Summary *summary, RunRules rules, Error *error) {
  *set = (RunSet){.summary = summary, .source = summary->source, .ranks = summary->baseline.ranks_in_a_run};
  if (summary->source == FROM_TABLES) {
    add_tables(set, rules);
    return true;
  }
  vec_each (facts, &summary->traces) {
    if (!check_trace(set, facts, rules, error)) {
      error_locate(error, facts->origin.file);
      return false;
    }
    add_trace(set, facts, rules);
  }
  return summary->source == FROM_BASELINE || set->runs.count == 0 || count_ranks(set, rules, error);
}

void run_set_take_as_cut(RunSet *set) {
  set->is_cut = true;
  vec_each (run, &set->runs)
    run->totals = (TimingTotals){BLANK, BLANK};
}

void run_set_free(RunSet *set) {
  vec_free(&set->runs);
  vec_free(&set->positions);
  free(set->row_weights);
  pool_free(&set->old_modules);
  vec_each (name, &set->new_modules)
    free(*name);
  vec_free(&set->new_modules);
}

double run_figure(const RunSet *set, size_t run, RunFigure figure) {
  static const StepColumn COLUMN_OF[] = {[RUN_WALL] = STEP_WALL,
                                         [RUN_DEVICE_BUSY] = STEP_DEVICE_BUSY,
                                         [RUN_LAUNCHES] = STEP_LAUNCHES,
                                         [RUN_SYNCS] = STEP_SYNCS,
                                         [RUN_COPIED_BYTES] = STEP_COPIED_BYTES,
                                         [RUN_PEAK_DEVICE_MEM] = STEP_PEAK_DEVICE_MEM,
                                         [RUN_PEAK_CPU_MEM] = STEP_PEAK_CPU_MEM};
  const TraceFacts *facts = &set->runs.items[run];
  int64_t value = figure == RUN_SELF_CPU      ? facts->totals.self_cpu
                  : figure == RUN_SELF_DEVICE ? facts->totals.device
                                              : facts->step_totals[COLUMN_OF[figure]];
  return value == BLANK
             ? NAN
             : (double)value / (step_column_is_peak(COLUMN_OF[figure]) ? 1 : (double)facts->step_count);
}

double run_set_mean(const RunSet *set, RunFigure figure) {
  double sum = 0;
  for (size_t run = 0; run < set->runs.count; run++)
    sum += run_figure(set, run, figure);
  return sum / (double)set->runs.count;
}

double run_set_time(const RunSet *set) {
  double time = 0;
  vec_each (run, &set->runs)
    time += (double)or_zero(run->step_totals[STEP_WALL]) / (double)set->runs.count;
  return time;
}

double run_set_lowest_peak(const RunSet *set, StepColumn peak) {
  const Table *steps = &set->summary->records[RECORDS_OF_STEPS];
  double lowest = NAN;
  for (size_t i = 0; i < steps->row_count; i++)
    if (table_row(steps, i)[peak].number != BLANK)
      lowest = fmin(lowest, (double)table_row(steps, i)[peak].number);
  return lowest;
}

const char *run_set_module(const RunSet *set, const char *path) {
  uint32_t id = path && set->new_modules.count > 0 ? pool_find(&set->old_modules, path, strlen(path)) : NONE;
  return id < set->new_modules.count ? set->new_modules.items[id] : path;
}

StepType run_sets_main_type(const RunSets *sets) {
  const RunSet *main = sets->of_type;
  for (const RunSet *set = main; set < sets->of_type + STEP_TYPE_COUNT; set++)
    if (set->runs.count > 0 && (main->runs.count == 0 || run_set_time(set) > run_set_time(main)))
      main = set;
  return (StepType)(main - sets->of_type);
}

size_t run_sets_count_runs(const RunSets *sets) {
  size_t count = 0;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    count = max_size(count, sets->of_type[type].runs.count);
  return count;
}

const char *step_type_word(StepType type) {
  return type == TYPE_UNKNOWN ? "untyped" : STEP_TYPE_NAMES[type];
}

bool agree_on_steps(RunSet *before, RunSet *after, Notes *notes, Error *error) {
  bool first_has_steps = before->circumstances.marks_steps;
  if (first_has_steps == after->circumstances.marks_steps)
    return true;
  RunSet *with = first_has_steps ? before : after, *without = first_has_steps ? after : before;
  if (!without->is_cut || with->source == FROM_BASELINE)
    return fail(
        error,
        "only the %s side has steps, so the two do not measure the same thing; record both with prof.step(), "
        "name the steps with --step-name, or compare totals with diff --whole",
        first_has_steps ? "first" : "second");
  notes_add(notes, "a cut table does not list its steps, so totals are compared; they must cover the same "
                   "number of steps");
  with->circumstances.marks_steps = false;
  vec_each (run, &with->runs)
    run->step_count = 1;
  return true;
}
