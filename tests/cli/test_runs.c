// Which traces count, and which of them are one run.
#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define RUN "$DATA/runs/base/run01.pt.trace.json.gz"

static const char *span(const char *category, const char *name, const char *pid, long start, int duration) {
  return text_of(
      "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":\"%s\",\"tid\":1,\"ts\":%ld,\"dur\":%d}",
      category, name, pid, start, duration);
}

static const char *one_step(const char *pid, int step, long start) {
  return text_of("%s,%s", span("user_annotation", text_of("ProfilerStep#%d", step), pid, start, 1000),
                 span("cpu_op", "aten::mm", pid, start + 10, 200));
}

static void write_trace(const char *path, int rank, const char *events) {
  OUTPUT("mkdir -p $(dirname %s)", path);
  const char *info = rank < 0 ? "" : text_of("\"distributedInfo\":{\"rank\":%d,\"world_size\":2},", rank);
  write_file(path,
             text_of("{\"schemaVersion\":1,\"host_name\":\"node\",%s\"traceEvents\":[%s]}", info, events));
}

static void write_rank(const char *path, int rank, int minute) {
  write_trace(path, rank, one_step(text_of("%d", 100 * minute + rank), 1, 60000000L * minute));
}

static const char *files_by_run(const char *input) {
  return OUTPUT("tracecsv %s --by run,file --match mm --columns run,file | tail -n +2 | sort | tr '\\n' ' '",
                input);
}

Test(runs, subfolders_with_different_ranks_are_one_job) {
  write_rank("log/node0/monday/t.json", 0, 1);
  write_rank("log/node0/tuesday/t.json", 0, 2);
  write_rank("log/node1/a/t.json", 1, 2);
  write_rank("log/node1/b/t.json", 1, 1);
  expect_text(files_by_run("log"), "1,log/node0/monday/t.json 1,log/node1/b/t.json "
                                   "2,log/node0/tuesday/t.json 2,log/node1/a/t.json ");
}

Test(runs, a_job_that_lacks_a_rank_does_not_take_the_next_jobs) {
  write_rank("log/a/1.json", 1, 1);
  write_rank("log/b/0.json", 0, 2);
  write_rank("log/b/1.json", 1, 2);
  expect_text(files_by_run("log"), "1,log/a/1.json 2,log/b/0.json 2,log/b/1.json ");
}

Test(runs, a_trace_with_no_rank_is_no_part_of_a_job) {
  write_rank("log/alone.json", -1, 1);
  write_rank("log/rank0.json", 0, 2);
  write_rank("log/rank1.json", 1, 2);
  expect_text(files_by_run("log"), "1,log/alone.json 2,log/rank0.json 2,log/rank1.json ");
}

Test(runs, an_archive_reads_as_a_folder_in_any_order) {
  write_trace("log/late.json", -1, one_step("7", 5, 9000));
  write_trace("log/early.json", -1, one_step("7", 2, 1000));
  write_trace("log/other.json", -1, one_step("8", 2, 1000));
  OUTPUT(": > log/results.json; tar czf log.tgz ./log/{late,other,early,results}.json");
  expect_text(files_by_run("log.tgz"),
              "1,log.tgz/log/early.json 1,log.tgz/log/late.json 2,log.tgz/log/other.json ");
  expect_code(run("tracecsv log.tgz"), 0, "results.json in log.tgz: the input is empty");
}

Test(threaded_copies, one_profile_counts_once) {
  const char *copies[] = {"gunzip -k log/a.json.gz", "cp log/a.json.gz 'log/a (1).json.gz'",
                          "zcat log/a.json.gz | zstd -q > log/b.zst", "tar cf log/all.tar log/a.json.gz",
                          "ln -s a.json.gz log/latest"};
  const char *wanted = OUTPUT("tracecsv " RUN);
  for (size_t i = 0; i < COUNT_OF(copies); i++) {
    OUTPUT("rm -rf log; mkdir log; cp " RUN " log/a.json.gz; %s", copies[i]);
    expect_text(OUTPUT("tracecsv log"), wanted);
    expect_text(expect_code(run("tracecsv log/* --threads 3"), 0, "holds the same profile as log/a"), wanted);
  }
}

Test(copies, a_file_that_is_named_twice_counts_twice) {
  expect_text(cell_of(OUTPUT("tracecsv " RUN " " RUN), "ProfilerStep*", "calls"), "16");
}

Test(copies, a_merged_file_beside_its_parts_adds_only_the_ranks_that_they_lack) {
  write_trace("log/merged.json", 0,
              text_of("%s,%s", one_step("[TP00] 1", 1, 50), one_step("[TP01] 2", 1, 50)));
  write_trace("log/tp0.json", 0, one_step("1", 1, 7000));
  expect_text(files_by_run("log"), "1,log/merged.json ");
  expect_text(cell_of(OUTPUT("tracecsv log"), "aten::mm", "calls"), "2");
  expect_text(cell_of(OUTPUT("mv log/tp0.json log/a.json; tracecsv log"), "aten::mm", "calls"), "2");
}

Test(front_end, is_no_rank_whether_it_comes_first_or_last) {
  write_rank("log/rank0.json", 0, 1);
  write_rank("log/rank1.json", 1, 1);
  write_trace("front.json", -1, span("cpu_op", "aten::copy_", "9", 5, 30));
  const char *names[] = {"api", "server"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    OUTPUT("cp front.json log/%s.json", names[i]);
    expect_text(expect_code(run("tracecsv steps log --columns rank"), 0, "front end"), "rank\n0\n1\n");
    OUTPUT("tracecsv gate log --step-name Step --budget 'wall_us<=2ms'");
    expect_text(cell_of(expect_code(run("tracecsv log"), 0, "1 run, 2 ranks"), "aten::copy_", "calls"), "1");
    OUTPUT("rm log/%s.json", names[i]);
  }
  REFUSES("front.json: no span's name matches", "tracecsv steps front.json --step-name Step");
}

Test(workless, a_trace_is_named_and_hides_no_other) {
  write_trace("log/first.json", 0, "");
  REFUSES("log/first.json: nothing was recorded", "tracecsv log");
  write_rank("log/second.json", 0, 1);
  const char *rows = expect_code(run("tracecsv log"), 0, "passed over log/first.json: nothing was recorded");
  expect_text(cell_of(rows, "aten::mm", "calls"), "1");
}

Test(workless, a_whole_rank_is_a_loss) {
  write_rank("log/0.json", 0, 1);
  write_trace("log/1.json", 1, "");
  expect_code(run("tracecsv log"), 3, "log/1.json: a rank of the job recorded nothing");
  REFUSES("recorded nothing", "tracecsv gate log --budget 'wall_us<=2ms'");
}

Test(workless, allocations_alone_serve_the_memory_command) {
  write_trace("t.json", -1,
              "{\"ph\":\"i\",\"cat\":\"cpu_instant_event\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":"
              "5,\"args\":{\"Device Type\":1,"
              "\"Device Id\":0,\"Addr\":64,\"Bytes\":512,\"Total Allocated\":512}}");
  expect_holds(OUTPUT("tracecsv memory t.json"), ",512,");
  REFUSES("only allocations", "tracecsv t.json");
}
