// What must add up on random traces whose spans cross, with work on several devices.
#include "base/range.h"
#include "tests/support/grid.h"
#include "tests/support/job.h"
#include "tests/support/random_trace.h"

enum { SEEDS = 12, STEPS = 4, STEP_US = 500, THREADS = 2, SPANS_A_STEP = 25 };

static const char *const NAMES[] = {"aten::linear",
                                    "aten::relu",
                                    "aten::ones_like",
                                    "MmBackward0",
                                    "work",
                                    "work",
                                    "Optimizer.step#SGD.step",
                                    "Optimizer.zero_grad#SGD.zero_grad",
                                    "enumerate(DataLoader)#next",
                                    "aten::embedding"};

typedef struct {
  bool is_open[THREADS][STEPS * STEP_US];
} Coverage;

// Everything that starts in a step ends in it, so that the steps can go into separate files.
static void add_step(uint64_t seed, int step, bool is_marked, Coverage *coverage) {
  Random random = {seed * STEPS + step};
  int begin = step * STEP_US;
  if (is_marked)
    add_span("user_annotation", text_of("ProfilerStep#%d", step), 1, begin + 1, STEP_US, "");
  for (int i = 0; i < SPANS_A_STEP; i++) {
    int thread = (int)random_below(&random, 8) == 0,
        start = begin + (int)random_below(&random, STEP_US - 100),
        duration = (int)random_below(&random, 1 + random_below(&random, 100));
    add_span(random_below(&random, 4) ? "cpu_op" : "user_annotation",
             NAMES[random_below(&random, COUNT_OF(NAMES))], thread + 1, start + 1, duration,
             text_of("\"External id\": %d", i));
    memset(&coverage->is_open[thread][start], true, duration);
    if (random_below(&random, 2)) {
      add_kernel(random_below(&random, 3) ? "gemm" : "ncclKernel", start + 1,
                 7 + (int)random_below(&random, 3), start + 3, 20 + (int)random_below(&random, 70), "");
      coverage->is_open[0][start] = true;
    }
  }
}

// Streams 7, 8 and 9 each become a device.
static void finish(const char *file) {
  end_trace(file);
  OUTPUT("sed -i -E 's/\"pid\": 0, \"tid\": (.)/\"pid\": \\1, \"tid\": \\1/' %s", file);
}

static void write_steps(const char *file, uint64_t seed, Range steps, bool is_marked, Coverage *coverage) {
  begin_trace("");
  for (int64_t step = steps.first; step <= steps.last; step++)
    add_step(seed, (int)step, is_marked, coverage);
  finish(file);
}

Test(properties, a_threads_self_times_add_up_to_the_time_that_it_had_a_span_open) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    Coverage coverage = {0};
    write_steps("t.json", seed, (Range){0, STEPS - 1}, false, &coverage);
    Grid rows = grid_of(OUTPUT("tracecsv t.json --by thread --kind op,annotation,runtime"));
    for (int thread = 0; thread < THREADS; thread++) {
      int64_t left = 0;
      for (int time = 0; time < STEPS * STEP_US; time++)
        left += coverage.is_open[thread][time] ? 1000 : 0;
      for (size_t row = 0; row < rows.rows; row++)
        left -= *grid_cell(&rows, row, "thread") == '1' + thread ? grid_figure(&rows, row, "self_cpu_us") : 0;
      cr_assert_eq(left, 0, "seed %d, thread %d", (int)seed, thread);
    }
  }
}

Test(properties, a_steps_parts_and_its_phases_each_add_up_to_it) {
  const char *splits[][5] = {{"compute_us", "exposed_comm_us", "exposed_copy_us", "idle_us"},
                             {"data_us", "forward_us", "backward_us", "optimizer_us", "other_us"}};
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    write_steps("t.json", seed, (Range){0, STEPS - 1}, seed % 2, &(Coverage){0});
    Grid steps = grid_of(OUTPUT("tracecsv steps t.json"));
    for (size_t i = 0; i < steps.rows * COUNT_OF(splits); i++) {
      int64_t left = grid_figure(&steps, i / 2, "wall_us");
      for (const char **part = splits[i % 2]; part < splits[i % 2] + 5 && *part; part++) {
        cr_assert(grid_figure(&steps, i / 2, *part) >= 0);
        left -= grid_figure(&steps, i / 2, *part);
      }
      cr_assert_eq(left, 0, "seed %d, step %zu", (int)seed, i / 2);
    }
  }
}

Test(properties, neither_splitting_into_files_nor_the_order_of_events_changes_a_result) {
  const char *commands =
      "tracecsv %s --by step,thread,device && tracecsv steps %s --columns step,wall_us,compute_us,idle_us";
  for (uint64_t seed = 0; seed < SEEDS; seed += 2) {
    write_steps("t.json", seed, (Range){0, STEPS - 1}, true, &(Coverage){0});
    write_steps("a.json", seed, (Range){0, 1}, true, &(Coverage){0});
    write_steps("b.json", seed, (Range){2, STEPS - 1}, true, &(Coverage){0});
    OUTPUT("(echo [; grep ph t.json | sed 's/^,//' | tac | paste -sd,; echo ]) > reversed.json");
    const char *wanted = OUTPUT(commands, "t.json", "t.json");
    expect_text(OUTPUT(commands, "a.json b.json", "a.json b.json"), wanted);
    expect_text(OUTPUT(commands, "reversed.json", "reversed.json"), wanted);
  }
}
