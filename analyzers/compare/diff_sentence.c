#include "analyzers/compare/diff_sentence.h"

#include "analyzers/classify/kernel_classes.h"
#include "analyzers/classify/spoken_names.h"
#include "analyzers/compare/explanations.h"
#include "analyzers/compare/python_time.h"
#include "analyzers/compare/workload.h"
#include "model/trace.h"

// Each side's tail. There are many rows, so theirs is smaller.
static const double TAIL_OF_TOTAL = 0.025, TAIL_OF_ROW = 0.005;
static const double LEAST_SHARE_TO_LEAD = 0.1;  // of the change, for the rows that are named together
static const double LEAST_SHARE_TO_NAME = 0.02; // of the total, for a change that goes against it

typedef struct {
  const char *name;
  double change;
  const char *key; // that the name is a value of, such as "rank"; or NULL
  bool is_on_device;
  bool is_class;       // of kernels that took each other's place
  bool is_outside_ops; // an annotation's own time, or idle time
} Mover;

typedef Vec(Mover) Movers;

static bool has_quiet_rows(const Comparison *comparison) {
  const View *view = comparison->rules.view;
  return comparison->noise->has_quiet_times && comparison->rules.metric == METRIC_WALL &&
         view->grouping.meaning == ROWS_OF_EVENTS && view->by.count == 0 && !view_is_of_kernels(view);
}

const Growth *row_quiet_growth(const Comparison *comparison, const Pair *pair) {
  bool has_time =
      series_mean(&pair->sides[BEFORE], METRIC_WALL) + series_mean(&pair->sides[AFTER], METRIC_WALL) > 0;
  return has_quiet_rows(comparison) && has_time ? noise_quiet_row(comparison->noise, pair->key.name) : NULL;
}

// A baseline keeps only wall time for each run.
bool has_runs_to_compare(const Comparison *comparison) {
  const RunSet *before = comparison->sides.before, *after = comparison->sides.after;
  return before->runs.count > 1 && after->runs.count > 1 &&
         (comparison->rules.metric == METRIC_WALL ||
          (before->source == FROM_TRACES && after->source == FROM_TRACES));
}

bool row_has_changed(const Comparison *comparison, const Pair *pair) {
  const Growth *quiet = row_quiet_growth(comparison, pair);
  return (quiet && growth_is_clear(*quiet, TAIL_OF_ROW)) ||
         growth_is_clear(growth_of_row(pair, comparison->rules.metric, comparison->totals[BEFORE]),
                         TAIL_OF_ROW);
}

static int compare_movers(const void *a, const void *b) {
  const Mover *x = a, *y = b;
  int order = (fabs(x->change) < fabs(y->change)) - (fabs(x->change) > fabs(y->change));
  return order ? order : strcmp(x->name, y->name);
}

typedef struct {
  Movers members;
  bool has_side[2];
} Swap;

// Another GPU or library renames its kernels, so those that left count against those of their class that
// came.
static void add_swaps(Swap *swaps, const ClassRules *classes, Movers *movers) {
  for (size_t class = 0; class < class_count(classes); class ++) {
    Swap *swap = &swaps[class];
    Mover net = {class_name(classes, (KernelClass) class), .is_class = true};
    bool is_swap = swap->has_side[BEFORE] && swap->has_side[AFTER];
    vec_each (member, &swap->members) {
      net.change += member->change;
      if (!is_swap)
        vec_push(movers, *member);
    }
    if (is_swap)
      vec_push(movers, net);
    vec_free(&swap->members);
  }
}

typedef enum { ALL_ROWS, CLEAR_ROWS, CLEAR_QUIET_ROWS } MoverChoice;

// The largest first.
static Movers find_movers(const Comparison *comparison, MoverChoice choice) {
  const ClassRules *classes = comparison->rules.classes;
  Swap *swaps = NEW_ZEROED(Swap, class_count(classes));
  Movers movers = {0};
  const View *view = comparison->rules.view;
  bool is_the_total = view->drops_names && view->by.count == 1 && view->by.items[0] == BY_STEP_TYPE;
  vec_each (pair, &comparison->join->pairs) {
    const Growth *quiet = row_quiet_growth(comparison, pair);
    Kind kind = pair->key.kind;
    Mover mover = {pair->key.name, pair_change(pair, comparison->rules.metric),
                   .is_on_device = kind_is_device(kind),
                   .is_outside_ops = kind == KIND_ANNOTATION || kind == KIND_OTHER};
    mover.key = view->drops_names || view->grouping.meaning == ROWS_OF_FRAMES ? view->word : NULL;
    if (choice == CLEAR_QUIET_ROWS)
      mover.change = quiet && growth_is_clear(*quiet, TAIL_OF_ROW) ? growth_amount(*quiet) : 0;
    if (is_the_total || !(fabs(mover.change) > 0.5) ||
        (choice == CLEAR_ROWS && !row_has_changed(comparison, pair)))
      continue;
    if (kind_is_device(kind) && pair->sides[BEFORE].is_listed != pair->sides[AFTER].is_listed) {
      Swap *swap = &swaps[classify_kernel(classes, mover.name, kind, NULL)];
      swap->has_side[pair->sides[AFTER].is_listed] = true;
      vec_push(&swap->members, mover);
    } else {
      vec_push(&movers, mover);
    }
  }
  add_swaps(swaps, classes, &movers);
  free(swaps);
  if (movers.count > 0)
    qsort(movers.items, movers.count, sizeof(Mover), compare_movers);
  return movers;
}

static void add_amount(Buffer *out, Metric metric, double amount) {
  (metric == METRIC_MEMORY ? add_byte_count : add_duration)(out, amount);
}

static void add_name_of_mover(Buffer *out, const Mover *mover) {
  if (mover->is_class && strcmp(mover->name, class_name(NULL, CLASS_OTHER)) == 0) {
    buffer_add(out, "different kernels of no known class");
  } else if (mover->is_class) {
    buffer_add(out, "different ");
    add_brief_name(out, mover->name);
    buffer_add(out, " kernels");
  } else if (strcmp(mover->name, DEVICE_IDLE_ROW) == 0) {
    buffer_add(out, "the device's idle time");
  } else if (mover->key && strcmp(mover->name, "(none)") == 0) {
    buffer_printf(out, "work with no %s", mover->key);
  } else if (mover->is_on_device || strcmp(mover->name, STEP_ROW) == 0 ||
             strcmp(mover->name, IDLE_ROW) == 0) {
    add_spoken_name(out, mover->name);
  } else {
    if (mover->key && is_digit(*mover->name))
      buffer_printf(out, "%s ", mover->key);
    add_brief_name(out, mover->name);
  }
}

static void add_mover(Buffer *out, const char *opening, Metric metric, const Mover *mover) {
  buffer_add(out, opening);
  add_name_of_mover(out, mover);
  buffer_add(out, mover->change > 0 ? " (+" : " (");
  add_amount(out, metric, mover->change);
  buffer_add(out, mover->is_class ? " net)" : ")");
}

enum { MOST_NAMED = 3 };

typedef struct {
  const Mover *movers[MOST_NAMED];
  size_t count;
  double explained;
} Leaders;

// The rows that went one way, until they explain most of `amount`.
static Leaders find_leaders(const Movers *movers, double amount) {
  Leaders leaders = {0};
  vec_each (mover, movers) {
    if (mover->change * amount > 0 && leaders.count < MOST_NAMED && leaders.explained < 0.9 * fabs(amount)) {
      leaders.movers[leaders.count++] = mover;
      leaders.explained += fabs(mover->change);
    }
  }
  return leaders;
}

static void add_leaders(Buffer *out, const char *opening, Metric metric, const Leaders *leaders) {
  for (size_t i = 0; i < leaders->count; i++)
    add_mover(out, i == 0 ? opening : list_separator(i, leaders->count), metric, leaders->movers[i]);
}

// Ends the sentence on the total. The largest change comes first, whichever way it went.
static void add_movers(const Comparison *comparison, const Movers *movers, double change, Buffer *out) {
  Metric metric = comparison->rules.metric;
  const Mover *against = NULL;
  vec_each (mover, movers)
    against = !against && mover->change * change <= 0 ? mover : against;
  double least = LEAST_SHARE_TO_NAME * fabs(comparison->totals[BEFORE]);
  Leaders leaders = find_leaders(movers, change);
  if (against && against == movers->items && fabs(against->change) >= fmin(least, fabs(change)) &&
      (change != 0 || fabs(against->change) >= least)) {
    leaders = find_leaders(movers, change - against->change);
    add_mover(out, ". The largest change is in ", metric, against);
    add_leaders(out, change != 0 ? ", which is outweighed by " : ", which is offset by ", metric, &leaders);
  } else if (leaders.count > 0 && leaders.explained < LEAST_SHARE_TO_LEAD * fabs(change)) {
    bool is_cut = comparison->sides.before->is_cut || comparison->sides.after->is_cut;
    buffer_printf(out, ", and no row %sexplains much of that", is_cut ? "that both sides list " : "");
  } else if (leaders.count > 0) {
    add_leaders(out, ", led by ", metric, &leaders);
    double last = fabs(leaders.movers[leaders.count - 1]->change);
    if (against && fabs(against->change) > fmax(fmin(last, fabs(change) / 2), least))
      add_mover(out, ", and partly offset by ", metric, against);
  }
  buffer_add(out, ".");
  vec_each (mover, movers) {
    if (mover->is_outside_ops && metric == METRIC_WALL &&
        fabs(mover->change) >= fabs(movers->items->change) / 2) {
      describe_python_time(comparison->sides, mover->change, out);
      break;
    }
  }
}

static bool is_cpu_metric(Metric metric) {
  return metric == METRIC_SELF_CPU || metric == METRIC_CPU_TOTAL;
}

static RunFigure figure_of(Metric metric) {
  return metric == METRIC_WALL ? RUN_WALL : is_cpu_metric(metric) ? RUN_SELF_CPU : RUN_SELF_DEVICE;
}

// Without a full stop. Returns the change, which is 0 if it is too small to show.
static double add_total(const Comparison *comparison, const double totals[2], bool is_noise, Buffer *out) {
  Metric metric = comparison->rules.metric;
  double change = totals[1] - totals[0], ratio = change < 0 ? totals[0] / totals[1] : totals[1] / totals[0];
  bool has_moved = fabs(change) >= (metric == METRIC_MEMORY ? 0.5 : 50); // enough to show when rounded
  buffer_printf(out, " %s %s ",
                metric == METRIC_WALL     ? "Wall time"
                : metric == METRIC_MEMORY ? "Memory kept"
                : is_cpu_metric(metric)   ? "CPU time"
                                          : "Device time",
                !has_moved   ? "stayed at"
                : is_noise   ? "went from"
                : change < 0 ? "fell from"
                             : "rose from");
  if (has_moved) {
    add_amount(out, metric, totals[0]);
    buffer_add(out, " to ");
  }
  add_amount(out, metric, totals[1]);
  if (comparison->sides.type)
    buffer_printf(out, " in each %s step", comparison->sides.type);
  else if (comparison->sides.before->circumstances.marks_steps)
    buffer_add(out, " a step");
  if (metric != METRIC_MEMORY && has_moved && !is_noise && isfinite(ratio) && ratio >= 1.1)
    buffer_printf(out, " (%.2fx %s)", ratio, change < 0 ? "faster" : "slower");
  else if (has_moved && totals[0] > 0)
    buffer_printf(out, " (%+.2f%%)", 100 * change / totals[0]);
  return has_moved ? change : 0;
}

// The total's change proves nothing, but quiet times or single rows may.
static void describe_noise(const Comparison *comparison, Buffer *out) {
  buffer_add(out, ", which is within the noise between runs.");
  bool is_quiet = has_quiet_rows(comparison);
  Movers movers = find_movers(comparison, is_quiet ? CLEAR_QUIET_ROWS : CLEAR_ROWS);
  Growth quiet = comparison->noise->quiet_step;
  double whole = is_quiet ? quiet.before : comparison->totals[BEFORE];
  if (comparison->rules.metric == METRIC_WALL && comparison->noise->has_quiet_times &&
      growth_is_clear(quiet, TAIL_OF_ROW)) {
    buffer_printf(out, " Without the machine's noise, it %s by %.1f%%", quiet.change < 0 ? "fell" : "rose",
                  100 * fabs(quiet.change));
    add_movers(comparison, &movers, growth_amount(quiet), out);
  } else if (movers.count > 0 && fabs(movers.items->change) >= LEAST_SHARE_TO_NAME / 2 * whole) {
    add_mover(out, " One change stands clear of it: ", comparison->rules.metric, movers.items);
    buffer_add(out, ".");
  }
  vec_free(&movers);
}

static void describe_total(const Comparison *comparison, const double totals[2], Buffer *out) {
  bool has_runs = has_runs_to_compare(comparison) && comparison->rules.metric != METRIC_MEMORY;
  Growth growth =
      growth_of_runs(comparison->sides.before, comparison->sides.after, figure_of(comparison->rules.metric));
  bool is_noise = has_runs && !growth_is_clear(growth, TAIL_OF_TOTAL);
  double change = add_total(comparison, totals, is_noise, out);
  if (is_noise && change != 0) {
    describe_noise(comparison, out);
    return;
  }
  Movers movers = find_movers(comparison, ALL_ROWS);
  add_movers(comparison, &movers, change, out);
  vec_free(&movers);
}

// Without a total, the rows that both sides have are all that can be said.
static void describe_shared_rows(const Comparison *comparison, Buffer *out) {
  Movers movers = find_movers(comparison, ALL_ROWS);
  buffer_add(out, " A side gives no total, so only the rows that both have are compared.");
  if (movers.count > 0)
    add_mover(out, " The largest change is in ", comparison->rules.metric, movers.items);
  buffer_add(out, movers.count > 0 ? "." : " None of them changed.");
  vec_free(&movers);
}

void describe_comparison(const Comparison *comparison, Buffer *out) {
  Metric metric = comparison->rules.metric;
  const RunSet *sides[] = {comparison->sides.before, comparison->sides.after};
  double totals[2];
  for (size_t i = 0; i < 2; i++)
    totals[i] = metric != METRIC_MEMORY && metric != METRIC_WALL ? run_set_mean(sides[i], figure_of(metric))
                : sides[i]->is_cut                               ? NAN
                                                                 : comparison->totals[i];
  if (isnan(totals[BEFORE] + totals[AFTER]))
    describe_shared_rows(comparison, out);
  else
    describe_total(comparison, totals, out);
  describe_workload(comparison->sides, out);
  explain_change(comparison->sides, out);
}
