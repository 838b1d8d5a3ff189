// What must add up, on generated traces.
#include "tests/support/grid.h"
#include "tests/support/random_trace.h"
#include "tests/support/shell.h"

enum { SEEDS = 12 };

static void write_trace(const char *name, uint64_t seed, int layout) {
  Random random = {seed};
  json_t *trace = random_trace(&random, 5);
  write_file(name, keep(trace_as_text(trace, layout, &random)));
  json_decref(trace);
}

static bool is_child(const char *stack, const char *parent) {
  return starts_with(stack, parent) && stack[strlen(parent)] == ';' &&
         !strchr(stack + strlen(parent) + 1, ';');
}

Test(properties, a_stacks_children_add_up_to_it) {
  const char *modes[] = {"stack", "function", "module", "annotation", "op"};
  const char *columns[][2] = {
      {"self_cpu_us", "cpu_total_us"}, {"self_device_us", "device_total_us"}, {"self_wall_us", "wall_us"}};
  for (int seed = 0; seed < SEEDS; seed++) {
    write_trace("t.json", seed, 0);
    Grid timings = grid_of(OUTPUT("tracecsv t.json --columns all"));
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
      Grid stacks = grid_of(OUTPUT("tracecsv stacks t.json --by %s --columns all", modes[mode]));
      for (size_t c = 0; c < COUNT_OF(columns); c++) {
        cr_assert_eq(grid_sum(&stacks, columns[c][0]), grid_sum(&timings, columns[c][c == 2]),
                     "seed %d, %s, %s", seed, modes[mode], columns[c][0]);
        for (size_t row = 0; row < stacks.rows; row++) {
          int64_t sum = grid_figure(&stacks, row, columns[c][0]);
          for (size_t other = row + 1; other < stacks.rows; other++)
            if (is_child(grid_cell(&stacks, other, "stack"), grid_cell(&stacks, row, "stack")))
              sum += grid_figure(&stacks, other, columns[c][1]);
          cr_assert_eq(sum, grid_figure(&stacks, row, columns[c][1]), "seed %d, %s, row %zu", seed,
                       modes[mode], row);
        }
      }
    }
  }
}

Test(properties, the_wall_times_of_a_steps_rows_add_up_to_the_step) {
  for (int seed = 0; seed < SEEDS; seed++) {
    write_trace("t.json", seed, 0);
    Grid steps = grid_of(OUTPUT("tracecsv steps t.json")),
         rows = grid_of(OUTPUT("tracecsv t.json --by step --columns step,wall_us"));
    cr_assert_eq(steps.rows, 5);
    for (size_t step = 0; step < steps.rows; step++) {
      int64_t sum = 0, wall = grid_figure(&steps, step, "wall_us");
      for (size_t row = 0; row < rows.rows; row++)
        sum += strcmp(grid_cell(&rows, row, "step"), grid_cell(&steps, step, "step")) == 0
                   ? grid_figure(&rows, row, "wall_us")
                   : 0;
      cr_assert_eq(sum, wall, "seed %d, step %zu", seed, step);
      cr_assert(grid_figure(&steps, step, "idle_us") >= 0);
    }
  }
}

Test(properties, the_parts_of_gpu_add_up_to_its_span) {
  for (int seed = 0; seed < SEEDS; seed++) {
    write_trace("t.json", seed, 0);
    Grid gpu = grid_of(OUTPUT("tracecsv gpu t.json"));
    int64_t idle = grid_sum(&gpu, "idle_host_wait_us") + grid_sum(&gpu, "idle_kernel_wait_us") +
                   grid_sum(&gpu, "idle_other_us");
    cr_assert_eq(idle, grid_sum(&gpu, "idle_us"));
    cr_assert_eq(idle + grid_sum(&gpu, "compute_us") + grid_sum(&gpu, "exposed_comm_us") +
                     grid_sum(&gpu, "exposed_copy_us"),
                 grid_sum(&gpu, "span_us"));
  }
}

Test(properties, self_device_time_adds_up_to_the_device_rows_under_any_filter) {
  const char *filters[] = {"", "--steps 1-2", "--within Linear", "--by shape,stream,annotation,thread"};
  for (int seed = 0; seed < SEEDS; seed++) {
    write_trace("t.json", seed, 0);
    const char *filter = filters[seed % COUNT_OF(filters)];
    Grid all = grid_of(OUTPUT("tracecsv t.json %s", filter)),
         device = grid_of(OUTPUT("tracecsv t.json %s --kind kernel,memcpy,memset", filter));
    cr_assert_eq(grid_sum(&all, "self_device_us"), grid_sum(&device, "device_total_us"), "seed %d", seed);
  }
}

Test(properties, a_diffs_rows_add_up_to_the_change_in_step_time) {
  const char *views[] = {"name", "shape", "kernel", "annotation", "module", "function", "stack"};
  for (int seed = 0; seed < SEEDS; seed += 2) {
    write_trace("a.json", seed, 0);
    write_trace("b.json", seed + 1, 1);
    // Random steps are of random types, so each is compared by itself.
    const char *steps = text_of("--steps %d", 1 + seed / 2 % 2);
    Grid before = grid_of(OUTPUT("tracecsv steps a.json %s", steps)),
         after = grid_of(OUTPUT("tracecsv steps b.json %s", steps));
    int64_t change = grid_sum(&after, "wall_us") - grid_sum(&before, "wall_us");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
      Grid diff = grid_of(OUTPUT("tracecsv diff a.json b.json %s --by %s", steps, views[i]));
      cr_assert(llabs(grid_sum(&diff, "delta_us") - change) <= 2, "seed %d, by %s", seed, views[i]);
      cr_assert_eq(grid_sum(&diff, "from_calls_us") + grid_sum(&diff, "from_speed_us"),
                   grid_sum(&diff, "delta_us"));
    }
  }
}

Test(properties, layout_and_order_never_change_a_result) {
  const char *wanted = NULL;
  for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
    write_trace("t.json", 7, layout);
    const char *got = OUTPUT("tracecsv t.json --by shape,stack:3,rank --columns all && tracecsv stacks "
                             "t.json && tracecsv gpu t.json");
    expect_text(got, wanted ? wanted : got);
    wanted = got;
  }
}
