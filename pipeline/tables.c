// The commands that turn a summary into one table.
#include "pipeline/tables.h"

#include "pipeline/arrange.h"

bool answer_with(const Tabulator *tabulator, Summarizer *summarizer, const Request *request, Result *result,
                 Error *error) {
  Intake *intake = &summarizer->intake;
  Notes notes = {0};
  bool succeeded = tabulator->plan(&request->query, &summarizer->plan, error);
  summarizer->sets_whole_traces_apart = summarizer->keeps_types_apart =
      request->query.per_step && !dimensions_have(&summarizer->plan.groupings[0].by, OF_STEPS);
  summarizer_prepare(summarizer, &request->timeline, request->query.per_step || tabulator == &STEPS_TABLE);
  succeeded = succeeded && intake_list(intake, &request->inputs, request, error) &&
              intakes_read(&intake, 1, request, error);
  if (succeeded) {
    Summary *summary = summarizer_main_type(summarizer);
    Tabulation job = {&request->query, summary, summary->breakdowns.items, &result->table, &notes};
    succeeded = tabulator->tabulate(&job, error) && arrange_table(&result->table, request, &notes, error);
    if (summary->breakdowns.count > 0)
      result->totals = summary->breakdowns.items[0].totals;
  }
  summarizer_close(summarizer, result);
  notes_add_all(&result->notes, &notes);
  pool_free(&notes);
  return succeeded;
}

bool answer_timings(const Request *request, Result *result, Error *error) {
  const RowChoice *rows = &request->rows;
  bool keeps_rows =
      !request->query.by && !request->query.sort && !rows->match.text && !rows->kinds && !rows->top;
  Summarizer summarizer = {
      .takes_tables = true,
      .table_refusal =
          request->query.per_step ? "--per-step needs a trace, and this is a table of totals" : NULL,
      .printed = request->form == FORM_PRINTED_TABLE && keeps_rows ? &result->printed : NULL};
  return answer_with(&TIMINGS_TABLE, &summarizer, request, result, error);
}

#define ANSWER_FROM_TRACES(name, tabulator)                                     \
  bool name(const Request *request, Result *result, Error *error) {             \
    return answer_with(&(tabulator), &(Summarizer){0}, request, result, error); \
  }

ANSWER_FROM_TRACES(answer_stacks, STACKS_TABLE)
ANSWER_FROM_TRACES(answer_steps, STEPS_TABLE)
ANSWER_FROM_TRACES(answer_gpu, GPU_TABLE)
ANSWER_FROM_TRACES(answer_kernels, KERNELS_TABLE)
ANSWER_FROM_TRACES(answer_memory, MEMORY_TABLE)
ANSWER_FROM_TRACES(answer_roofline, ROOFLINE_TABLE)
ANSWER_FROM_TRACES(answer_ranks, RANKS_TABLE)
