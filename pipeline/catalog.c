#include "pipeline/catalog.h"

#include "analyzers/reduce/reduce.h"
#include "parsers/stored/breakdowns.h"
#include "pipeline/pipeline.h"

typedef struct {
  Answer *answer;
  Query query;
  size_t input_count;
  const char *baseline, *budget;
} Question;

// Each is asked of the whole trace and for each step.
static const Question SUMS[] = {
    {answer_timings, {0}, .input_count = 1},
    {answer_timings, {.by = "shape"}, .input_count = 1},
    {answer_stacks, {0}, .input_count = 1},
    {answer_stacks, {.by = "module"}, .input_count = 1},
    {answer_stacks, {.by = "function"}, .input_count = 1},
    {answer_stacks, {.by = "annotation"}, .input_count = 1},
    {answer_kernels, {0}, .input_count = 1},
    {answer_kernels, {.by = "class"}, .input_count = 1},
    {answer_roofline, {0}, .input_count = 1},
};

static const Question OTHERS[] = {
    {answer_steps, {.columns = "all"}, .input_count = 1},
    {answer_gpu, {0}, .input_count = 1},
    {answer_memory, {0}, .input_count = 1},
    {answer_ranks, {0}, .input_count = 1},
    {answer_path, {0}, .input_count = 1},
    {answer_gaps, {0}, .input_count = 1},
    {answer_whatif, {0}, .input_count = 1},
    {answer_report, {0}, .input_count = 1},
    {answer_report, {0}, .input_count = 1, .baseline = "baseline"},
    {answer_baseline, {0}, .input_count = 1},
    {answer_gate, {0}, .input_count = 2},
    {answer_diff, {0}, .input_count = 2},
    {answer_diff, {.by = "kernel"}, .input_count = 2},
    {answer_diff, {.by = "class"}, .input_count = 2},
    {answer_diff, {.by = "rank"}, .input_count = 2},
    {answer_diff, {.by = "module"}, .input_count = 2},
    {answer_diff, {.by = "annotation"}, .input_count = 2},
};

static Scope *find_scope(Scopes *scopes, Scope wanted) {
  vec_each (scope, scopes)
    if (scope->only_marked_steps == wanted.only_marked_steps &&
        scope->steady_steps_only == wanted.steady_steps_only &&
        scope->ignores_line_numbers == wanted.ignores_line_numbers &&
        scope->keeps_types_apart == wanted.keeps_types_apart)
      return scope;
  vec_push(scopes, wanted);
  return &vec_last(scopes);
}

static void add_plan(Scope *scope, const Plan *plan) {
  Buffer wanted = {0}, known = {0};
  scope->records |= plan->records;
  for (size_t i = 0; i < plan->grouping_count; i++) {
    stored_grouping_name("", &plan->groupings[i], &wanted);
    bool is_new = true;
    vec_each (grouping, &scope->groupings)
      is_new &= strcmp(stored_grouping_name("", grouping, &known), wanted.items) != 0;
    if (is_new)
      vec_push(&scope->groupings, grouping_to_store(plan->groupings[i]));
  }
  vec_free(&wanted);
  vec_free(&known);
}

typedef struct {
  Catalog *catalog;
  bool was_reached;
} Listener;

static void take_note(void *context, const Consumer *consumer) {
  Listener *listener = context;
  Catalog *catalog = listener->catalog;
  const TimelineOptions *options = &consumer->timeline;
  Scope scope = {options->only_marked_steps, options->steady_steps_only, options->ignores_line_numbers,
                 .keeps_types_apart = consumer->keeps_types_apart};
  add_plan(find_scope(&catalog->with_python, scope), consumer->plan);
  scope.ignores_line_numbers = false;
  add_plan(find_scope(&catalog->without_python, scope), consumer->plan);
  plan_needs(consumer->plan, &catalog->needs);
  listener->was_reached = true;
}

// False, with the reason, if the command refused the question.
static bool rehearse(Catalog *catalog, Question question, Error *error) {
  Listener listener = {catalog, false};
  Request request = {.command = "reduce",
                     .inputs = {(const char *[]){"first", "second"}, question.input_count, 0},
                     .threads = 1,
                     .query = question.query,
                     .timeline.steady_steps_only = question.query.per_step,
                     .baseline_path = question.baseline,
                     .budgets = {&question.budget, question.budget != NULL, 0},
                     .rehearsal = &(Rehearsal){take_note, &listener}};
  Result result = {0};
  question.answer(&request, &result, error);
  result_free(&result);
  return listener.was_reached;
}

static bool rehearse_sum(Catalog *catalog, Question question, Error *error) {
  Question for_each_step = question;
  for_each_step.query.per_step = true;
  return rehearse(catalog, question, error) && rehearse(catalog, for_each_step, error);
}

// timings must take the keys. The other commands take part where they can.
static bool add_users_keys(Catalog *catalog, Query query, Error *error) {
  Error ignored;
  rehearse_sum(catalog, (Question){answer_stacks, query, .input_count = 1}, &ignored);
  rehearse_sum(catalog, (Question){answer_kernels, query, .input_count = 1}, &ignored);
  rehearse(catalog, (Question){answer_diff, query, .input_count = 2}, &ignored);
  const char *budgets[] = {"op.calls<=0", "op.calls<=1", "op.wall_us<=1"};
  for (size_t i = 0; i < COUNT_OF(budgets) && list_holds(query.by, DIMENSIONS[BY_STEP].word); i++)
    rehearse(catalog, (Question){answer_gate, .input_count = 1, .budget = budgets[i]}, &ignored);
  return rehearse_sum(catalog, (Question){answer_timings, query, .input_count = 1}, error);
}

bool catalog_init(Catalog *catalog, const Request *request, Error *error) {
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(SUMS); i++)
    succeeded = succeeded && rehearse_sum(catalog, SUMS[i], error);
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
    succeeded = succeeded && rehearse(catalog, OTHERS[i], error);
  Query own = {.by = request->query.by, .columns = request->query.columns};
  return succeeded && add_users_keys(catalog, own, error);
}

void catalog_free(Catalog *catalog) {
  Scopes *lists[] = {&catalog->with_python, &catalog->without_python};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    vec_each (scope, lists[i])
      vec_free(&scope->groupings);
    vec_free(lists[i]);
  }
}
