#include "tests/support/shell.h"

#define MAKE_JOB "python3 $SOURCE/tests/share/make_job.py"

static const char *const COMMANDS[] = {"timings",
                                       "timings --per-step --by rank,shape",
                                       "timings --by file",
                                       "stacks --depth 2",
                                       "stacks --by annotation --per-step",
                                       "steps --columns all",
                                       "kernels",
                                       "kernels --by class --per-step",
                                       "baseline",
                                       "report"};

// Both inputs are called `in`, since a report names its input.
static void expect_same(const char *command) {
  Result wanted = run("cd traces && tracecsv %s in", command),
         got = run("cd summaries && tracecsv %s in", command);
  cr_expect(wanted.code == 0 && got.code == 0, "%s: %s%s", command, wanted.err, got.err);
  cr_expect(strcmp(got.out, wanted.out) == 0, "%s gave:\n%.1500s\nand not:\n%.1500s", command, got.out,
            wanted.out);
}

static void reduce(const char *traces, const char *name, const char *options) {
  OUTPUT("mkdir -p traces summaries/%s && cp -r %s traces/%s", name, traces, name);
  OUTPUT("cd traces && tracecsv reduce %s %s -o ../summaries/%s/a.summary", name, options, name);
}

Test(reduce, a_summary_gives_the_tables_of_a_trace_with_stacks) {
  reduce("$DATA/real/resnet18", "in", "");
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
    expect_same(COMMANDS[i]);
  expect_same("stacks --by module --depth 3");
  expect_same("stacks --by function --per-step");
}

Test(reduce, summaries_are_compared_as_their_runs_are) {
  reduce("$DATA/real/transformer_after", "in", "");
  reduce("$DATA/real/transformer_before", "before", "");
  expect_same("diff before");
  expect_same("diff --by class before");
  expect_same("report --format json --baseline before");
}

Test(reduce, the_gate_tells_a_summary_s_runs_apart) {
  reduce("$DATA/runs/base", "base", "");
  reduce("$DATA/runs/slow_loader", "slow", "");
  const char *wanted = expect_code(run("cd traces && tracecsv gate base slow"), 1, "regressed");
  expect_text(expect_code(run("cd summaries && tracecsv gate base slow"), 1, "regressed"), wanted);
  expect_text(expect_code(run("tracecsv gate traces/base summaries/slow"), 1, "regressed"), wanted);
  expect_text(OUTPUT("tracecsv diff summaries/{base,slow}"), OUTPUT("tracecsv diff traces/{base,slow}"));
}

Test(reduce, the_nodes_summaries_name_the_straggler) {
  OUTPUT(MAKE_JOB " traces/in --ranks 4 --late 2 && mkdir -p summaries/in && cd traces && "
                  "tracecsv reduce in/rank[01].* -o ../summaries/in/a.summary && "
                  "tracecsv reduce in/rank[23].* >../summaries/in/b.summary");
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
    expect_same(COMMANDS[i]);
  expect_same("ranks");
  expect_same("ranks --by collective");
  expect_same("timings --ranks 1-2");
  expect_holds(OUTPUT("tracecsv report summaries/in --format markdown | tr R r"), "rank 2");
  expect_text(OUTPUT("cat summaries/in/* | gzip | tracecsv ranks"), OUTPUT("tracecsv ranks traces/in"));
}

Test(reduce, keys_and_columns_are_added_on_request) {
  const char *options = "--by step --columns name,step,median_us,wall_us";
  OUTPUT("tracecsv reduce $DATA/real/streams -o plain.summary");
  REFUSES("give the same --by and --columns", "tracecsv plain.summary %s", options);
  reduce("$DATA/real/streams", "in", options);
  expect_same(text_of("timings %s", options));
  expect_same("gate --budget 'aten::mm.calls<=1' --budget 'aten::bmm.calls<=0'");
  expect_code(run("tracecsv gate summaries/in --budget 'aten::sum.calls<=1'"), 1, "aten::sum");
}

Test(reduce, filters_apply_when_it_is_made) {
  const char *trace = "$DATA/real/transformer_before", *wanted = OUTPUT("tracecsv %s --within MLP", trace);
  OUTPUT("tracecsv reduce %s --within MLP -o mlp.summary", trace);
  expect_text(expect_code(run("tracecsv mlp.summary"), 0, "made with --within 'MLP'"), wanted);
  expect_text(OUTPUT("tracecsv mlp.summary --within MLP"), wanted);
  REFUSES("cannot be filtered again", "tracecsv mlp.summary --steps 3");
  REFUSES("needs a trace", "tracecsv events mlp.summary");
  REFUSES("needs a trace", "tracecsv whatif mlp.summary --scale mm=0");
}

Test(reduce, a_trace_beside_its_summary_counts_once) {
  const char *wanted = OUTPUT("cp -r $DATA/real/streams log && tracecsv log");
  OUTPUT("tracecsv reduce log -o log/a.summary");
  expect_text(expect_code(run("tracecsv log"), 0, "counts once"), wanted);
}

Test(reduce, losses_travel_with_it) {
  expect_code(run("tracecsv reduce $DATA/edge/truncated-mid-number.json -o cut.summary"), 3, "cut short");
  expect_code(run("tracecsv cut.summary"), 3, "cut short");
  REFUSES("record it again", "tracecsv gate cut.summary cut.summary");
  OUTPUT(MAKE_JOB " job --ranks 3 --late 0");
  write_file("job/rank1.pt.trace.json", "{\"distributedInfo\": {\"rank\": 1}, \"traceEvents\": []}");
  expect_code(run("tracecsv reduce job -o job.summary"), 3, "rank1");
  expect_code(run("tracecsv job.summary"), 3, "rank1");
}

Test(reduce, damage_is_refused) {
  OUTPUT("tracecsv reduce $DATA/real/streams -o whole.summary");
  REFUSES("damaged or cut short", "head -c -4 whole.summary | tracecsv");
  REFUSES("damaged or cut short", "head -c 3000 whole.summary | tracecsv");
  REFUSES("damaged or cut short",
          "{ head -c -50 whole.summary; echo -n xx; tail -c 48 whole.summary; } | tracecsv");
  REFUSES("newer tracecsv", "sed '1s/1/2/' whole.summary | tracecsv");
}

Test(reduce, version_1_stays_readable) {
  const char *stored = "$DATA/formats/summary-1.summary";
  expect_text(OUTPUT("tracecsv %s --kind kernel --columns calls,device_total_us", stored),
              "calls,device_total_us\n8,24000.000\n8,16000.000\n");
  expect_text(OUTPUT("tracecsv steps %s --columns wall_us | sort -u", stored), "10000.000\nwall_us\n");
  expect_holds(OUTPUT("tracecsv report %s --format markdown | tr R r", stored), "rank 1");
  const char *commands[] = {"stacks", "kernels", "ranks", "report", "baseline"};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    OUTPUT("tracecsv %s %s", commands[i], stored);
  OUTPUT("tracecsv diff %s %s && tracecsv gate %s %s", stored, stored, stored, stored);
}
