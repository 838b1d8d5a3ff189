#include "pipeline/runs.h"

#include "analyzers/timeline/steps.h"

// Ranks on one host share a clock, and start their profilers within this time of each other.
static const int64_t SAME_JOB_SLACK = (int64_t)5 * 1000 * 1000 * 1000;

RunClues run_clues_of(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Steps *steps = timeline_steps(timeline);
  RunClues clues = {.rank = trace->rank,
                    .world_size = trace->world_size,
                    .steps = {BLANK, BLANK},
                    .time = {trace->base_time + trace->start, trace->base_time + trace->end}};
  if (steps->rule == STEPS_MARKED) // other steps are numbered afresh in each trace
    clues.steps = (Range){steps->list.items[0].number, vec_last(&steps->list).number};
  if (trace->host.count > 0)
    clues.pid = pool_hash(&trace->thread_labels, trace_thread(trace, trace->host.thread[0]).pid);
  if (trace->host_name)
    clues.host = pool_hash(&trace->strings, trace->host_name);
  return clues;
}

// What lies between two ranges; not positive if they overlap.
static int64_t gap_between(Range a, Range b) {
  return max_i64(a.first, b.first) - min_i64(a.last, b.last);
}

static bool has_rank(const Runs *runs, uint32_t run, int64_t rank) {
  return pool_find(&runs->members, (int64_t[]){run, rank}, 2 * sizeof(int64_t)) != NONE;
}

static bool may_be_one_job(const Run *run, const RunClues *clues, uint32_t folder) {
  const RunClues *first = &run->first;
  bool is_at_another_time =
      clues->host && clues->host == first->host && gap_between(clues->time, first->time) > SAME_JOB_SLACK;
  bool sizes_differ =
      first->world_size != clues->world_size && first->world_size != BLANK && clues->world_size != BLANK;
  return first->rank != BLANK && !sizes_differ && (run->folder == folder || !is_at_another_time);
}

// A run in the trace's own folder fits best, and then the nearest in time.
static bool fits_better(const Run *run, const Run *other, const RunClues *clues, uint32_t folder) {
  if ((run->folder == folder) != (other->folder == folder))
    return run->folder == folder;
  return max_i64(gap_between(run->first.time, clues->time), 0) < gap_between(other->first.time, clues->time);
}

// The job that still lacks the trace's rank, or NONE.
static uint32_t find_job(Runs *runs, const RunClues *clues, uint32_t folder) {
  enum { MOST_COMPARED = 1024 };
  uint32_t id = pool_intern(&runs->ranks, &clues->rank, sizeof clues->rank), best = NONE;
  vec_extend(&runs->first_without, (size_t)id + 1, 0);
  uint32_t *first = &runs->first_without.items[id];
  while (*first < runs->list.count && has_rank(runs, *first, clues->rank))
    ++*first;
  const Run *list = runs->list.items;
  for (uint32_t run = *first, compared = 0; run < runs->list.count && compared < MOST_COMPARED; run++) {
    if (!may_be_one_job(&list[run], clues, folder) || has_rank(runs, run, clues->rank))
      continue;
    compared++;
    best = best == NONE || fits_better(&list[run], &list[best], clues, folder) ? run : best;
  }
  return best;
}

static uint32_t join_or_start(Runs *runs, const RunClues *clues, uint32_t folder) {
  uint32_t job = clues->rank == BLANK ? NONE : find_job(runs, clues, folder);
  if (job != NONE)
    return job;
  vec_push(&runs->list, (Run){*clues, folder});
  return (uint32_t)runs->list.count - 1;
}

// Cycles may come in any order, as from an archive. A step that comes again means that the pid was reused.
static bool is_further_cycle(const Process *process, Range steps) {
  if (process->cycles.count == 0 || steps.first == BLANK || process->cycles.items[0].first == BLANK)
    return false;
  vec_each (cycle, &process->cycles)
    if (gap_between(*cycle, steps) <= 0)
      return false;
  return true;
}

static uint32_t run_of_process(Runs *runs, const RunClues *clues, uint32_t folder) {
  int64_t key[] = {clues->rank, clues->pid, clues->host};
  uint32_t id = pool_intern(&runs->process_index, key, sizeof key);
  vec_extend(&runs->processes, (size_t)id + 1, (Process){0});
  Process *process = &runs->processes.items[id];
  if (!is_further_cycle(process, clues->steps)) {
    process->run = join_or_start(runs, clues, folder);
    process->cycles.count = 0;
  }
  vec_push(&process->cycles, clues->steps);
  return process->run;
}

static uint32_t run_of_subfolder(Runs *runs, const RunClues *clues, uint32_t folder, size_t subfolder) {
  vec_extend(&runs->run_of_subfolder, subfolder + 1, NONE);
  uint32_t *run = &runs->run_of_subfolder.items[subfolder];
  if (*run == NONE)
    *run = join_or_start(runs, clues, folder);
  return *run;
}

size_t runs_assign(Runs *runs, const RunClues *clues, uint32_t folder, size_t subfolder) {
  uint32_t run =
      subfolder ? run_of_subfolder(runs, clues, folder, subfolder) : run_of_process(runs, clues, folder);
  pool_intern(&runs->members, (int64_t[]){run, clues->rank}, 2 * sizeof(int64_t));
  return run;
}

void runs_free(Runs *runs) {
  vec_free(&runs->list);
  vec_free(&runs->run_of_subfolder);
  pool_free(&runs->members);
  pool_free(&runs->ranks);
  vec_free(&runs->first_without);
  pool_free(&runs->process_index);
  vec_each (process, &runs->processes)
    vec_free(&process->cycles);
  vec_free(&runs->processes);
}
