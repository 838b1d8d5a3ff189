#include "analyzers/runs.h"

#include "analyzers/timeline/steps.h"

static size_t run_at(Runs *runs, size_t subfolder, size_t place) {
  size_t run = pool_intern(&runs->runs, (size_t[]){subfolder, place}, 2 * sizeof(size_t));
  runs->count = pool_count(&runs->runs);
  return run;
}

size_t runs_assign(Runs *runs, Timeline *timeline, size_t subfolder) {
  if (subfolder)
    return run_at(runs, subfolder, 0);
  const Trace *trace = timeline->trace;
  const Steps *steps = timeline_host_steps(timeline);
  // Steps that --step-name finds are numbered afresh in each trace, so they never rise.
  int64_t first_step = steps->list.items[0].number, last_step = vec_last(&steps->list).number;

  Buffer key = {0};
  buffer_printf(&key, "%jd %s %s", (intmax_t)trace->rank,
                trace->host.count ? trace_pid(trace, trace->host.thread[0]) : "",
                trace_text(trace, trace->host_name));
  uint32_t id = pool_intern_slice(&runs->process_index, buffer_slice(&key));
  vec_free(&key);
  vec_extend(&runs->processes, id + 1, (Process){.last_step = INT64_MAX});
  Process *process = &runs->processes.items[id];
  if (first_step == BLANK || process->last_step == BLANK || first_step <= process->last_step) {
    // A rank's first process is in the first run, its second in the second, and so on.
    uint32_t rank = pool_intern(&runs->ranks, &(int64_t){or_zero(trace->rank)}, sizeof(int64_t));
    vec_extend(&runs->processes_of_rank, rank + 1, 0);
    process->run = run_at(runs, 0, runs->processes_of_rank.items[rank]++);
  }
  process->last_step = last_step;
  return process->run;
}

void runs_free(Runs *runs) {
  pool_free(&runs->runs);
  pool_free(&runs->ranks);
  pool_free(&runs->process_index);
  vec_free(&runs->processes_of_rank);
  vec_free(&runs->processes);
}
