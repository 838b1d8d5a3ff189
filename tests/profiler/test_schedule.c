#include "tests/profiler/recorded.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void take_steps(int count) {
  for (int step = 0; step < count; step++) {
    { TRACEPROF_SCOPE(text_of("%d", step)); }
    cr_assert(traceprof_step(), "%s", traceprof_error());
  }
}

// Each trace's scopes, with "|" after each trace.
static const char *recorded_scopes(void) {
  const char *text = "";
  vec_each (path, &traces) {
    json_t *scopes = events_where(*path, "cat", "user_annotation");
    for (size_t i = 0; i < json_array_size(scopes); i++) {
      const char *name = text_at(json_array_get(scopes, i), "name");
      text = text_of("%s%s ", text, starts_with(name, "ProfilerStep#") ? strchr(name, '#') : name);
    }
    text = text_of("%s|", text);
  }
  traces.count = 0;
  return text;
}

Test(schedule, records_the_active_steps_of_each_cycle) {
  static const struct {
    unsigned wait, warmup, active, repeat;
    int steps;
    const char *wanted;
  } CASES[] = {{1, 1, 2, 2, 13, "2 #2 3 #3 |6 #6 7 #7 |"},
               {1, 0, 1, 0, 7, "1 #1 |3 #3 |5 #5 |"},
               {0, 0, 2, 0, 4, "0 #0 1 #1 |2 #2 3 #3 |"},
               {0, 2, 5, 1, 4, "2 #2 3 #3 |"},
               {2, 2, 1, 1, 4, ""},
               {3, 3, 0, 0, 3, "0 1 2 |"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    start((TraceprofOptions){CASES[i].wait, CASES[i].warmup, CASES[i].active, CASES[i].repeat});
    take_steps(CASES[i].steps);
    stop();
    expect_text(recorded_scopes(), CASES[i].wanted);
  }
}

Test(schedule, a_program_that_never_steps_gets_its_trace) {
  start((TraceprofOptions){.active = 3});
  { TRACEPROF_SCOPE("all"); }
  stop();
  expect_text(recorded_scopes(), "all |");
}

Test(schedule, the_callback_comes_as_each_cycle_ends) {
  start((TraceprofOptions){.wait = 1, .active = 2, .folder = "a/b/"});
  for (size_t step = 1; step <= 6; step++) {
    take_steps(1);
    cr_expect(traces.count == step / 3);
  }
  stop();
  cr_assert(traces.count == 2);
  expect_text(OUTPUT("ls -A a/b | sed 's|^|a/b/|'"), text_of("%s\n%s\n", traces.items[0], traces.items[1]));
  expect_text(OUTPUT("ls a/b | grep -c '_%d\\.[0-9]*\\.pt\\.trace\\.json$'", getpid()), "2\n");
  expect_text(OUTPUT("tracecsv steps a/b --columns step"), "step\n1\n2\n4\n5\n");
}

Test(schedule, a_span_that_crosses_a_cycle_is_left_out) {
  TraceprofSpan early = traceprof_begin("early");
  start((TraceprofOptions){.active = 1});
  traceprof_end(&early);
  TraceprofSpan across = traceprof_begin("across");
  take_steps(1);
  traceprof_end(&across);
  take_steps(1);
  TraceprofSpan late = traceprof_begin("late");
  stop();
  traceprof_end(&late);
  expect_text(recorded_scopes(), "0 #0 |0 #1 |");
  start((TraceprofOptions){0});
  stop();
  expect_text(recorded_scopes(), "|");
}

Test(schedule, gzip_holds_the_same_steps) {
  start((TraceprofOptions){.warmup = 1, .active = 2, .gzip = true});
  take_steps(3);
  stop();
  cr_assert(traces.count == 1 && ends_with(traces.items[0], ".pt.trace.json.gz"));
  expect_text(OUTPUT("tracecsv steps log --columns step"), "step\n1\n2\n");
  OUTPUT("gunzip < %s > plain.json", traces.items[0]);
  traces.items[0] = "plain.json";
  expect_text(recorded_scopes(), "1 #1 2 #2 |");
}

Test(schedule, misuse_is_an_error_or_does_nothing) {
  cr_expect(traceprof_step() && traceprof_stop());
  write_file("file", "");
  cr_expect(!traceprof_start(&(TraceprofOptions){.folder = "file"}));
  expect_text(traceprof_error(), "file: cannot write traces there: Not a directory");
  start((TraceprofOptions){0});
  cr_expect(!traceprof_start(&(TraceprofOptions){0}));
  expect_holds(traceprof_error(), "running already");
  stop();
  stop();
  cr_expect(traces.count == 1);
}

Test(schedule, a_trace_that_cannot_be_whole_is_not_left_behind) {
  start((TraceprofOptions){.active = 1});
  traceprof_add_dropped(3);
  cr_expect(!traceprof_step());
  expect_holds(traceprof_error(), "3 records were dropped");

  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
  bool is_written = traceprof_step();
  setrlimit(RLIMIT_FSIZE, &usual);
  cr_expect(!is_written);
  expect_holds(traceprof_error(), "cannot write: File too large");
  expect_text(OUTPUT("ls -A log"), "");

  take_steps(1);
  stop();
  expect_text(recorded_scopes(), "0 #2 |");
}

Test(example, runs_and_its_trace_has_four_steps) {
  expect_holds(OUTPUT("traceprof_example"), "wrote log/");
  Result rows = run("tracecsv log --by shape");
  expect_text(rows.err, "");
  expect_text(cell_of(rows.out, "load", "calls"), "4");
  expect_text(cell_of(rows.out, "example::sort", "input_shapes"), "[[100000]]");
}
