#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define GOOD(ts)                                                                                  \
  "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"good\", \"pid\": 1, \"tid\": 1, \"ts\": " #ts \
  ", \"dur\": 1, \"args\": {\"External id\": 1, \"x\": \"y\"}}"
#define NAMED(name)                                        \
  "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"" name \
  "\", \"pid\": 1, \"tid\": 1, \"ts\": 50, \"dur\": 7, \"args\": {\"External id\": 1, \"x\": \"y\"}}"
#define WITH_ARGS(args)                                                                                      \
  "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"odd\", \"pid\": 1, \"tid\": 1, \"ts\": 50, \"dur\": 7, " \
  "\"args\": {" args "}}"

// The event comes after others of its layout, so that it meets the fast path first.
static Result run_among_good_events(const char *event) {
  write_file("t.json", text_of("{\"traceEvents\": [\n" GOOD(1) ",\n" GOOD(2) ",\n" GOOD(3) ",\n%s,\n" GOOD(
                                   4) ",\n" GOOD(5) "\n]}",
                               event));
  return run("tracecsv t.json");
}

Test(damage, each_edge_case_has_its_right_outcome) {
  Grid cases = grid_of(read_file(SOURCE_DIR "/tests/data/edge/cases.csv"));
  const char *wanted = read_file(SOURCE_DIR "/tests/data/edge/expected.csv");
  cr_assert(cases.rows > 20);
  for (size_t i = 0; i < cases.rows; i++) {
    const char *file = grid_cell(&cases, i, "file"), *outcome = grid_cell(&cases, i, "right_outcome");
    bool warns = strstr(outcome, "warn") && !strstr(outcome, "No warning");
    expect_rows(expect_code(run("tracecsv $DATA/edge/%s", file), (int)(grid_figure(&cases, i, "exit") / 1000),
                            warns ? "warning" : ""),
                wanted, file);
  }
}

Test(damage, pytorchs_own_invalid_json_keeps_every_call) {
  const char *csv = expect_code(run("tracecsv $DATA/real/odd_names"), 0, "unescaped quotes");
  expect_text(cell_of(csv, "aten::mm", "calls"), "13");
  expect_text(cell_of(csv, "say \"hi\"", "calls"), "1");
}

Test(damage, a_name_with_bare_quotes_or_backslashes_is_kept_whole) {
  const char *names[] = {"\"",
                         "5\" disk",
                         "a\", b",
                         "a\"}, b",
                         "a\"]",
                         "{\"name\": \"x\", \"id\": 3}",
                         "C:\\dir\\",
                         "C:\\new\\work \"x\"",
                         "{\"ph\": \"X\", \"ts\": 1}"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *csv = expect_code(run_among_good_events(text_of(NAMED("%s"), names[i])), 0, "warning");
    expect_text(cell_of(csv, names[i], "cpu_total_us"), "7.000");
    expect_text(cell_of(csv, "good", "calls"), "5");
  }
}

Test(damage, damaged_args_cost_no_event) {
  const char *args[] = {"\"External id\": 1, \"x\": \"5\" disk\"",
                        "\"External id\": 1, \"x\": \"a\"}b\"",
                        "\"x\": , \"y\": -inf,",
                        ",\"x\": [1,,2,]",
                        "\"External id\": 1, \"x\": \"C:\\dir\\\"",
                        "\"x\": [[1, 2",
                        "\"x\": {\"y\": 1",
                        "x: 1"};
  for (size_t i = 0; i < COUNT_OF(args); i++) {
    const char *csv = expect_code(run_among_good_events(text_of(WITH_ARGS("%s"), args[i])), 0, "warning");
    cr_expect_str_eq(cell_of(csv, "odd", "cpu_total_us"), "7.000", "%s", args[i]);
    cr_expect_str_eq(cell_of(csv, "good", "calls"), "5", "%s", args[i]);
  }
}

Test(damage, a_lost_event_exits_3_and_spares_its_neighbours) {
  const char *events[] = {"{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"cut",
                          "{\"ph\": \"X\", \"name\": \"a\", \"ts\": 1, \"dur\": nan}",
                          "{\"ph\": \"X\", \"name\": \"a\", \"ts\": 1, \"dur\": }",
                          "{\"ph\": \"X\", \"name\": \"a\", \"ts\": 1}",
                          "some log line",
                          "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"a\", \"pid\": 1, \"tid\": 1, "
                          "\"ts\": 50, \"dur\": 7, \"args\": {\"External id\": 1, \"x\": [[1",
                          "{\"ph\": \"X\", \"name\": \"a\", \"ts\": 1e30, \"dur\": 1}",
                          "]"};
  for (size_t i = 0; i < COUNT_OF(events); i++)
    cr_expect_str_eq(
        cell_of(expect_code(run_among_good_events(events[i]), 3, "lost events"), "good", "calls"), "5", "%s",
        events[i]);
  OUTPUT("tracecsv t.json --allow-incomplete");
}

Test(damage, an_event_written_into_another_at_any_byte_is_never_missed) {
  const char *outer = WITH_ARGS("\"External id\": 12, \"x\": \"yz\", \"n\": 34"), *inner = NAMED("inner");
  for (int place = 1; outer[place]; place++) {
    Result result = run_among_good_events(text_of("%.*s%s,\n%s", place, outer, inner, outer + place));
    cr_expect(result.code == 3 && !strstr(result.out, "\"ph"), "at %d: exit %d\n%s", place, result.code,
              result.out);
    expect_text(cell_of(result.out, "good", "calls"), "5");
  }
}

Test(damage, one_raw_backslash_makes_all_frames_raw) {
#define FRAME(name)                                                 \
  "{\"ph\": \"X\", \"cat\": \"python_function\", \"name\": \"" name \
  "\", \"pid\": 1, \"tid\": 1, \"ts\": 40, \"dur\": 20}"
  const char *cases[][2] = {
      {FRAME("torch\\nn\\functional.py(4): f"), "torch\\nn\\functional.py(4): f"},
      {FRAME("C:\\work.py(1): g") "," FRAME("\\\\host\\\\a.py(4): f"), "\\\\host\\\\a.py(4): f"},
      {FRAME("torch\\\\nn.py(4): f"), "torch\\nn.py(4): f"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    write_file("t.json", text_of("[%s, " NAMED("op") "]", cases[i][0]));
    expect_text(cell_of(OUTPUT("tracecsv t.json --by stack:1"), "op", "stack"), cases[i][1]);
  }
}

Test(damage, damaged_metadata_costs_neither_events_nor_the_rank) {
  const char *members[] = {"\"note\": \"say \"hi\" {\"", "\"path\": \"C:\\logs\\\"",
                           "\"empty\": ", "\"words\": two words", "\"open\": {\"a\": [1"};
  for (size_t i = 0; i < 2 * COUNT_OF(members); i++) {
    const char *events = "\"traceEvents\": [" GOOD(1) "]", *damage = members[i / 2];
    write_file("t.json", text_of("{\"schemaVersion\": 1, %s,\n\"distributedInfo\": {\"rank\": 5},\n%s\n}",
                                 i % 2 ? events : damage, i % 2 ? damage : events));
    expect_text(expect_code(run("tracecsv t.json --by rank --columns name,rank"), 0, "metadata"),
                "name,rank\ngood,5\n");
  }
}

Test(damage, a_cut_trace_does_not_swallow_the_next) {
  write_file("t.json", "{\"schemaVersion\": 1, \"traceEvents\": [" GOOD(
                           1) ", {\"ph\": \"X\", \"na{\"schemaVersion\": 1, \"traceEvents\": [" GOOD(1) "]}");
  expect_text(expect_code(run("tracecsv t.json --by file --columns file,calls"), 3, "2 traces"),
              "file,calls\nt.json,1\nt.json#2,1\n");
}

Test(damage, gzip_that_is_cut_warns_and_gzip_that_is_corrupt_fails) {
  OUTPUT("cp $DATA/real/lenet/*.gz t.gz");
  expect_code(run("head -c -4 t.gz | tracecsv"), 3, "cut short");
  REFUSES("gzip data is damaged", "(head -c -8 t.gz; printf 12345678) | tracecsv");
}

Test(damage, an_end_closes_the_begin_of_its_name_in_any_order) {
  write_file("t.json", "[{\"ph\":\"E\",\"name\":\"outer\",\"ts\":9},{\"ph\":\"B\",\"name\":\"outer\",\"ts\":"
                       "1},{\"ph\":\"B\",\"name\":\"open\",\"ts\":2}]");
  expect_text(expect_code(run("tracecsv t.json --columns name,cpu_total_us"), 0, "never end"),
              "name,cpu_total_us\nouter,8.000\n");
}
