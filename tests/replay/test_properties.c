// What must hold of any replay, on generated traces.
#include "tests/replay/sketch.h"
#include "tests/support/random_trace.h"

#include "base/number.h"

enum { SEEDS = 16 };

// Beside the usual events, it gets syncs and waits for events in place of some launches.
static void write_random_trace(uint64_t seed) {
  static const char *const CALLS[] = {"cudaStreamSynchronize", "cudaDeviceSynchronize",
                                      "cudaEventSynchronize", "cudaStreamWaitEvent", "cudaMemcpy"};
  Random random = {seed};
  json_t *trace = random_trace(&random, 5), *event;
  size_t index;
  json_array_foreach(json_is_array(trace) ? trace : json_object_get(trace, "traceEvents"), index, event) {
    uint64_t choice = random_below(&random, 3 * COUNT_OF(CALLS));
    if (choice < COUNT_OF(CALLS) &&
        compare_text(json_string_value(json_object_get(event, "name")), "cudaLaunchKernel") == 0)
      json_object_set_new(event, "name", json_string(CALLS[choice]));
  }
  write_file("t.json", keep(trace_as_text(trace, 0, &random)));
  json_decref(trace);
}

Test(properties, with_no_change_each_step_is_as_recorded_and_its_path_adds_up_to_it) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    write_random_trace(seed);
    Grid steps = grid_of(OUTPUT("tracecsv steps t.json --allow-incomplete"));
    for (size_t step = 0; step < steps.rows; step++) {
      const char *input = text_of("t.json --allow-incomplete --steps %s", grid_cell(&steps, step, "step"));
      Grid path = grid_of(OUTPUT("tracecsv path %s", input));
      cr_assert_eq(grid_sum(&path, "path_us"), grid_figure(&steps, step, "wall_us"), "seed %d", (int)seed);
      cr_assert_eq(step_after(text_of("%s --scale host=1", input)), grid_figure(&steps, step, "wall_us"),
                   "seed %d", (int)seed);
    }
    Grid gaps = grid_of(OUTPUT("tracecsv gaps t.json --allow-incomplete --by cause"));
    cr_assert_eq(grid_sum(&gaps, "idle_us"), grid_sum(&steps, "idle_us"), "seed %d", (int)seed);
  }
}

Test(properties, making_something_faster_never_makes_the_step_slower) {
  static const char *const TARGETS[] = {"host", "class:communication", "aten|cuda", "Synchronize|Step",
                                        "forward|[{}]|Step"};
  static const char *const FACTORS[] = {"3", "1", "0.6", "0.1", "0"};
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    write_random_trace(seed);
    const char *input = text_of("t.json --allow-incomplete --steps %s", seed % 2 ? "0-" : "2-3");
    int64_t slower = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(FACTORS); i++) {
      int64_t time =
          step_after(text_of("%s --scale '%s=%s'", input, TARGETS[seed % COUNT_OF(TARGETS)], FACTORS[i]));
      cr_assert_leq(time, slower, "seed %d, factor %s", (int)seed, FACTORS[i]);
      slower = time;
    }
    Grid fixes = grid_of(OUTPUT("tracecsv whatif %s", input));
    for (size_t row = 0; row < fixes.rows; row++)
      cr_assert_leq(grid_figure(&fixes, row, "delta_us"), 0, "seed %d, row %zu", (int)seed, row);
  }
}

// A job whose ranks run one random program, each at a pace of its own. Times are in microseconds.
enum { MOST_RANKS = 3, STEPS = 3, ACTIONS = 40, LATENCY = 4, HAND_OVER = 1, TAIL = 2, CALL = 5 };

typedef struct {
  int host, device, step_start; // when each is free
  Buffer lines;
} Rank;

typedef struct {
  Rank ranks[MOST_RANKS];
  int rank_count, correlation;
  const char *changed; // the name of what takes `sixths` of its time
  int sixths;
  Random random;
} Job;

static int draw_time(Job *job, const char *name) {
  return (1 + (int)random_below(&job->random, 20)) * (strcmp(name, job->changed) == 0 ? job->sixths : 6);
}

// Returns when the kernel starts.
static int launch(Job *job, Rank *rank) {
  buffer_printf(&rank->lines, "call:%d %d %d cudaLaunchKernel\n", job->correlation, rank->host, CALL);
  rank->host += CALL;
  return (int)max_i64(rank->host + LATENCY, rank->device + HAND_OVER);
}

static void run_kernel(Job *job, Rank *rank, const char *name, int start, int end) {
  buffer_printf(&rank->lines, "kernel:%d:7 %d %d %s\n", job->correlation, start, end - start, name);
  rank->device = end;
}

static void run_collective(Job *job) {
  int starts[MOST_RANKS] = {0}, end = 0;
  for (int i = 0; i < job->rank_count; i++)
    end = (int)max_i64(end, starts[i] = launch(job, &job->ranks[i]));
  end += draw_time(job, "ncclKernel_AllReduce");
  for (int i = 0; i < job->rank_count; i++)
    run_kernel(job, &job->ranks[i], "ncclKernel_AllReduce", starts[i], end);
}

static void act(Job *job, Rank *rank, uint64_t choice) {
  const char *name = choice % 2 ? "odd" : "even";
  if (choice < 4) {
    int time = draw_time(job, text_of("%s_op", name));
    buffer_printf(&rank->lines, "op %d %d %s_op\n", rank->host, time, name);
    rank->host += time;
  } else if (choice < 9) {
    int start = launch(job, rank);
    run_kernel(job, rank, text_of("%s_kernel", name), start,
               start + draw_time(job, text_of("%s_kernel", name)));
  } else {
    int end = (int)max_i64(rank->host, rank->device) + TAIL;
    buffer_printf(&rank->lines, "call:%d %d %d cudaDeviceSynchronize\n", job->correlation, rank->host,
                  end - rank->host);
    rank->host = end;
  }
}

// Writes the ranks' traces, and returns their mean step in nanoseconds.
static int64_t simulate(Job job) {
  for (int step = 1; step <= STEPS; step++) {
    for (int action = 0; action < ACTIONS; action++) {
      uint64_t choice = action == 0 ? 0 : random_below(&job.random, 11);
      job.correlation++;
      for (int i = 0; i < job.rank_count && choice < 10; i++)
        act(&job, &job.ranks[i], choice);
      if (choice == 10)
        run_collective(&job);
    }
    for (Rank *rank = job.ranks; rank < job.ranks + job.rank_count; rank++) {
      rank->host++;
      buffer_printf(&rank->lines, "step %d %d %d\n", rank->step_start, rank->host - rank->step_start, step);
      rank->step_start = rank->host;
    }
  }
  int64_t sum = 0;
  for (int i = 0; i < job.rank_count; i++) {
    write_sketch(text_of("job/%d.json", i), i, buffer_text(&job.ranks[i].lines), NULL);
    vec_free(&job.ranks[i].lines);
    sum += max_i64(job.ranks[i].host, job.ranks[i].device);
  }
  return scaled(sum, 1000, (int64_t)STEPS * job.rank_count);
}

Test(properties, a_prediction_is_what_a_simulated_job_really_takes) {
  static const char *const NAMES[] = {"odd_op", "even_kernel", "ncclKernel_AllReduce"};
  for (uint64_t seed = 0; seed < 2 * (uint64_t)SEEDS; seed++) {
    OUTPUT("rm -rf job; mkdir job");
    Job job = {.rank_count = 1 + (int)(seed / 6 % MOST_RANKS),
               .changed = NAMES[seed % 3],
               .sixths = seed % 2 ? 3 : 18,
               .random = {seed}};
    int64_t real = simulate(job);
    double factor = job.sixths / 6.0;
    job.sixths = 6;
    simulate(job);
    int64_t predicted = step_after(text_of("job --scale %s=%.1f", job.changed, factor));
    cr_expect(llabs(predicted - real) <= 1, "seed %d: %jd for %jd", (int)seed, (intmax_t)predicted,
              (intmax_t)real);
  }
}
