#include "analyzers/compare/matchups.h"

#include "analyzers/compare/join.h"
#include "analyzers/compare/module_names.h"

static size_t count_types(const RunSets *side) {
  size_t count = 0;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    count += side->of_type[type].runs.count > 0;
  return count;
}

static double time_of(Matchup matchup) {
  return run_set_time(matchup.before) + run_set_time(matchup.after);
}

static void add_in_order(Matchups *matchups, Matchup matchup) {
  size_t place = matchups->count++;
  for (; place > 0 && time_of(matchups->items[place - 1]) < time_of(matchup); place--)
    matchups->items[place] = matchups->items[place - 1];
  matchups->items[place] = matchup;
}

static void match_types(RunSets *before, RunSets *after, Matchups *matchups, Notes *notes) {
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    Matchup matchup = {&before->of_type[type], &after->of_type[type], step_type_word(type)};
    size_t runs_before = matchup.before->runs.count, runs_after = matchup.after->runs.count;
    if (runs_before > 0 && runs_after > 0) {
      add_in_order(matchups, matchup);
      match_module_names(&before->of_type[type], matchup.after);
    } else if (runs_before + runs_after > 0) {
      notes_add(notes, "only the %s side has %s steps, so they are not compared",
                runs_before ? "first" : "second", matchup.type);
    }
    if (type != TYPE_UNKNOWN && runs_after == 0 && runs_before == run_sets_count_runs(before))
      matchups->lost_type = matchup.type;
  }
}

// A CSV without shares does not say whether --top or a filter shortened it, but the other side may: a change
// to the code seldom takes many rows away and brings none, takes most, or leaves a round number of them as it
// was.
static void settle_whether_cut(RunSet *side, const RunSet *other, const char *which, Notes *notes) {
  enum { MANY_ROWS = 5 };
  if (side->source != FROM_TABLES || side->is_cut || !side->summary->breakdowns.items->may_be_cut)
    return;
  View view = view_by_name();
  Join join;
  join_sides(&join, &view, side, other);
  size_t listed = 0, lacking = 0, only_here = 0;
  vec_each (pair, &join.pairs) {
    listed += pair->sides[BEFORE].is_listed;
    lacking += !pair->sides[BEFORE].is_listed && pair->key.kind != KIND_OTHER;
    only_here += !pair->sides[AFTER].is_listed && pair->key.kind != KIND_OTHER;
  }
  join_free(&join);
  bool is_top_of_both = lacking > 0 && lacking == only_here && listed % MANY_ROWS == 0;
  if (is_top_of_both || (lacking >= MANY_ROWS && (only_here == 0 || lacking > listed)))
    run_set_take_as_cut(side);
  if (lacking > 0)
    notes_add(notes,
              "the %s side lacks %zu of the other's rows, and is taken to be %s; a CSV that has the column "
              "self_cpu_pct shows that itself",
              which, lacking, side->is_cut ? "shortened" : "whole");
}

bool match_sides(RunSets *before, RunSets *after, Matchups *matchups, Notes *notes, Error *error) {
  *matchups = (Matchups){0};
  RunSet *first = run_sets_main(before), *second = run_sets_main(after);
  if (first->runs.count == 0 || second->runs.count == 0)
    return fail(error, "the %s side has no step to compare; tracecsv steps lists them",
                first->runs.count ? "second" : "first");
  settle_whether_cut(first, second, "first", notes);
  settle_whether_cut(second, first, "second", notes);
  if (!agree_on_steps(first, second, notes, error))
    return false;
  if (count_types(before) == 1 && count_types(after) == 1) {
    StepType old_type = first->summary->step_type, new_type = second->summary->step_type;
    matchups->items[matchups->count++] = (Matchup){first, second, NULL};
    match_module_names(first, second);
    if (old_type != new_type && old_type != TYPE_UNKNOWN && new_type != TYPE_UNKNOWN)
      matchups->lost_type = step_type_word(old_type);
  } else {
    match_types(before, after, matchups, notes);
  }
  return matchups->count > 0 ||
         fail(error, "the two sides have no type of step in common; tracecsv steps --by type lists them");
}
