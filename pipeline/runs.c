#include "pipeline/runs.h"

#include "analyzers/timeline/steps.h"

static size_t run_at(Runs *runs, size_t subfolder, size_t place) {
  size_t run = pool_intern(&runs->runs, (size_t[]){subfolder, place}, 2 * sizeof(size_t));
  runs->count = pool_count(&runs->runs);
  return run;
}

RunClues run_clues_of(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Steps *steps = timeline_steps(timeline);
  // Steps that --step-name finds are numbered afresh in each trace, so they never rise.
  RunClues clues = {trace->rank, steps->list.items[0].number, vec_last(&steps->list).number, {0}};
  buffer_printf(&clues.process, "%jd %s %s", (intmax_t)trace->rank,
                trace->host.count ? trace_pid(trace, trace->host.thread[0]) : "",
                trace_text(trace, trace->host_name));
  return clues;
}

size_t runs_assign(Runs *runs, const RunClues *clues, size_t subfolder) {
  if (subfolder)
    return run_at(runs, subfolder, 0);
  uint32_t id = pool_intern(&runs->process_index, clues->process.items, clues->process.count);
  vec_extend(&runs->processes, id + 1, (Process){.last_step = INT64_MAX});
  Process *process = &runs->processes.items[id];
  if (clues->first_step == BLANK || process->last_step == BLANK || clues->first_step <= process->last_step) {
    // A rank's first process is in the first run, its second in the second, and so on.
    uint32_t rank = pool_intern(&runs->ranks, &(int64_t){or_zero(clues->rank)}, sizeof(int64_t));
    vec_extend(&runs->processes_of_rank, rank + 1, 0);
    process->run = run_at(runs, 0, runs->processes_of_rank.items[rank]++);
  }
  process->last_step = clues->last_step;
  return process->run;
}

void runs_free(Runs *runs) {
  pool_free(&runs->runs);
  pool_free(&runs->ranks);
  pool_free(&runs->process_index);
  vec_free(&runs->processes_of_rank);
  vec_free(&runs->processes);
}
