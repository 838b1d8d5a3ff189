// Which of a folder's files are listed.
#include "parsers/input_list.h"
#include "tests/support/shell.h"

#define MAKE "trace() { for f; do mkdir -p $(dirname $f); cp $DATA/edge/backward-thread.json $f; done; }; "

static const char *listed(const char *set_up) {
  OUTPUT("rm -rf log; mkdir log; cd log; " MAKE "%s", set_up);
  InputList list = {.threads = 2};
  Error error;
  cr_assert(input_list_add(&list, "log", &error), "%s", error.message);
  Buffer text = {0};
  vec_each (input, &list.inputs) {
    buffer_printf(&text, "%s%s ", input->path + strlen("log/"), input->is_capture ? "(capture)" : "");
    vec_each (part, &input->parts)
      buffer_printf(&text, "+%s ", *part + strlen("log/"));
  }
  for (uint32_t i = 0; i < pool_count(&list.warnings); i++)
    buffer_printf(&text, "\n%s", pool_text(&list.warnings, i));
  input_list_free(&list);
  return keep((char *)buffer_text(&text));
}

Test(threaded_folders, what_is_plainly_no_trace_is_passed_over_in_silence) {
  expect_text(
      listed("trace a.pt.trace.json; sha256sum a.* > a.pt.trace.json.sha256; : > metrics.jsonl;"
             "printf '[ZoneTransfer]\\r\\n' > a.pt.trace.json:Zone.Identifier; echo '<html>' > "
             "a.pt.trace.json.html;"
             "echo '{\"a\": 1, \"ph\": 2}' > vocab.json; echo '{\"schemaVersion\": 2}' > manifest.json;"
             "echo '{\"steps\": 3}' > trace_config.json; printf '{\"loss\": 1}\\n{\"loss\": 2}\\n' > "
             "rank0_log.json;"
             "tracecsv a.pt.trace.json -o timings.json; zip -q model.pt vocab.json; tar c *.html > data.tar;"
             "echo version https://git-lfs.github.com/spec/v1 > model.safetensors; mkfifo pipe;"
             "mkdir checkpoints; cp model.pt checkpoints; touch events.out.tfevents.{1..20}"),
      "a.pt.trace.json ");
}

Test(folders, what_should_be_a_trace_is_listed_or_named) {
  expect_text(
      listed("trace run1.json; : > run2.json; : > results.json; echo '{\"sche' > rank1.json; echo Killed > "
             "trace.json;"
             "echo version https://git-lfs.github.com/spec/v1 > worker.json; gzip < run1.json | head -c 20 > "
             "x.json.gz;"
             "ln -s gone profile.json"),
      "profile.json rank1.json run1.json run2.json trace.json worker.json x.json.gz \n"
      "passed over log/results.json: the input is empty; check that the profiler finished writing it");
}

Test(folders, a_loose_trace_does_not_hide_subfolders) {
  expect_text(listed("trace a.json monday/deep/b.json"),
              "a.json \nlog has traces of its own, so those in its subfolders, such as monday, are left out; "
              "name them to read them");
}

Test(folders, a_link_is_not_a_second_trace) {
  const char *note = "\npassed over links to traces that are read under another name";
  expect_text(listed("trace run.json; ln -s run.json latest.json; ln run.json same.json"),
              text_of("run.json %s", note));
  expect_text(listed("trace run1/t.json; ln -s run1 latest"), text_of("run1/t.json %s", note));
}

Test(folders, captures_are_flagged_beside_other_traces) {
  expect_text(listed("trace rank0.json capture_traces/c.json"), "rank0.json capture_traces/c.json(capture) ");
  expect_text(listed("trace run/rank0.json capture_traces/c.json"),
              "run/rank0.json capture_traces/c.json(capture) ");
  expect_text(listed("trace capture_traces/c.json"), "capture_traces/c.json ");
}

Test(folders, one_profile_in_several_files_is_one_input) {
  expect_text(listed("trace a.xplane.pb a.trace.json.gz b.trace.json.gz perfetto_trace.json.gz"),
              "a.xplane.pb b.trace.json.gz ");
  expect_text(listed("trace a.pt.trace.json perfetto_trace.json.gz"),
              "a.pt.trace.json perfetto_trace.json.gz ");
  expect_text(listed("trace 7_{kernel,hip_api}_trace.csv 8_kernel_trace.csv 8_results.db"),
              "7_hip_api_trace.csv +7_kernel_trace.csv 8_results.db ");
}
