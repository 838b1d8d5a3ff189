#include "tests/compare/simulated_runs.h"
#include "tests/support/grid.h"
#include "tests/support/shell.h"

static void write_baseline(int commit, Machine machine, Random *random) {
  write_runs("runs", 4, machine, random);
  OUTPUT("tracecsv baseline runs -o c%02d.csv; rm -r runs", commit);
}

Test(history, ten_slowdowns_of_one_percent_are_each_seen_on_a_busy_machine) {
  Random random = {5};
  Machine machine = {.slowness = 0.03, .interruptions = 0.1};
  for (int commit = 0; commit < 22; commit++) {
    if (commit > 0 && commit <= 20 && commit % 2 == 0)
      *(commit % 4 ? &machine.load_us : &machine.op_us[7]) += 105;
    write_baseline(commit, machine, &random);
  }
  Grid rows = grid_of(OUTPUT("tracecsv history c*.csv"));
  cr_assert_eq(rows.rows, 10);
  for (size_t i = 0; i < rows.rows; i++) {
    expect_text(grid_cell(&rows, i, "file"), text_of("c%02zu.csv", 2 * i + 2));
    expect_holds(grid_cell(&rows, i, "cause"), i % 2 ? "op7 (+" : "load (+");
    cr_expect_float_eq(atof(grid_cell(&rows, i, "change_pct")), 1, 0.15);
  }
}

Test(history, a_change_that_is_taken_back_at_once_is_not_lasting) {
  Random random = {6};
  for (int commit = 0; commit < 9; commit++)
    write_baseline(
        commit,
        (Machine){.slowness = 0.003, .load_us = commit == 2 ? 3000 : 0, .alike = commit >= 6 ? -0.1 : 0},
        &random);
  Grid rows = grid_of(expect_code(run("tracecsv history c*.csv"), 0, "9 baselines have 1 lasting change."));
  cr_assert_eq(rows.rows, 1);
  expect_text(text_of("%s %s %s", grid_cell(&rows, 0, "file"), grid_cell(&rows, 0, "metric"),
                      grid_cell(&rows, 0, "cause")),
              "c06.csv step_wall everything alike");
  cr_expect_float_eq(atof(grid_cell(&rows, 0, "change_pct")), -10, 0.5);
  cr_expect_eq(grid_of(OUTPUT("tracecsv history c*.csv --threshold 15")).rows, 0);
  const char *chart = OUTPUT("mv c06.csv 'c06<&>.csv'; tracecsv history c*.csv -o h.svg;"
                             "python3 -c 'import xml.dom.minidom as m; m.parse(\"h.svg\")'; cat h.svg");
  expect_holds(chart, "at c06&#60;&#38;&#62;.csv: everything alike");
  expect_text(OUTPUT("grep -c '<circle' h.svg"), "9\n");
}

Test(history, noise_alone_is_no_change) {
  Random random = {7};
  for (int commit = 0; commit < 12; commit++)
    write_baseline(commit,
                   (Machine){.slowness = 0.02, .interruptions = 0.2, .alike = 0.04 * random_normal(&random)},
                   &random);
  expect_code(run("tracecsv history c*.csv"), 0, "12 baselines have 0 lasting changes.");
}

Test(history, reads_both_versions_and_traces_and_follows_memory) {
  const char *rows =
      expect_code(run("tracecsv history $DATA/formats/baseline-1.csv $DATA/formats/baseline-2.csv "
                      "$DATA/runs/slow_loader"),
                  0, "is the last baseline");
  expect_holds(rows, ",load batch (+1.");
  cr_expect_eq(grid_of(rows).rows, 1);
  expect_holds(OUTPUT("tracecsv history $DATA/formats/baseline-2.csv $DATA/runs/memory_leak"),
               ",peak_device_memory,1581273600,");
  REFUSES("two baseline files or more", "tracecsv history $DATA/formats/baseline-2.csv");
  REFUSES("table of totals", "tracecsv history $DATA/formats/baseline-2.csv $DATA/formats/timings-1.csv");
}
