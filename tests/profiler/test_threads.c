#include "tests/profiler/recorded.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 8, ROUNDS = 2000 }; // enough to fill each thread's first chunk

static void record_round(void) {
  TRACEPROF_FRAME();
  TRACEPROF_SCOPE("round");
  TraceprofSpan span = traceprof_begin_op("work");
  traceprof_allocation((TraceprofAllocation){.bytes = 8, .device = -1});
  traceprof_end_op(&span, &(TraceprofOp){&(TraceprofInput){"int", TRACEPROF_TENSOR, 1, (int64_t[]){4}}, 1});
}

static void *record_rounds(void *unused) {
  for (int round = 0; round < ROUNDS; round++)
    record_round();
  return NULL;
}

Test(threaded_profiler, keeps_all_that_ended_threads_recorded) {
  start((TraceprofOptions){.shapes = true, .memory = true, .stacks = true});
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    cr_assert(pthread_create(&threads[i], NULL, record_rounds, NULL) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  stop();
  Result listed = run("tracecsv log --by thread --kind op");
  expect_text(listed.err, "");
  Grid rows = grid_of(listed.out);
  cr_assert(rows.rows == THREADS);
  for (size_t row = 0; row < rows.rows; row++) {
    expect_text(grid_cell(&rows, row, "calls"), text_of("%d", ROUNDS));
    expect_text(grid_cell(&rows, row, "self_cpu_mem_bytes"), text_of("%d", 8 * ROUNDS));
  }
  expect_text(OUTPUT("grep -o '\"External id\": [0-9]*' log/* | sort | uniq -d"), "");
}

static atomic_bool should_end;
static atomic_size_t rounds_done;

static void *record_until_told(void *unused) {
  while (!atomic_load(&should_end)) {
    record_round();
    atomic_fetch_add_explicit(&rounds_done, 1, memory_order_relaxed);
    sched_yield();
  }
  return NULL;
}

// So many rounds that one of them began and ended meanwhile.
static void wait_for_a_whole_round(void) {
  for (size_t before = atomic_load(&rounds_done); atomic_load(&rounds_done) <= before + 2 * THREADS;)
    sched_yield();
}

Test(threaded_profiler, threads_record_while_cycles_and_profilers_come_and_go) {
  enum { PROFILERS = 3, CYCLES = 3 };
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    cr_assert(pthread_create(&threads[i], NULL, record_until_told, NULL) == 0);
  for (int profiler = 0; profiler < PROFILERS; profiler++) {
    start((TraceprofOptions){.active = 1, .shapes = true, .memory = true, .stacks = true});
    for (int cycle = 0; cycle < CYCLES; cycle++) {
      wait_for_a_whole_round();
      cr_assert(traceprof_step());
    }
    stop();
  }
  atomic_store(&should_end, true);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  cr_assert(traces.count == PROFILERS * CYCLES);
  vec_each (path, &traces)
    cr_expect(json_array_size(events_where(*path, "name", "round")) > 0);
  cr_expect(!strstr(run("tracecsv log").err, "warning"));
}
