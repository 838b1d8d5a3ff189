#include "tests/tracebench/bench.h"

#include <unistd.h>

#define SHOW BENCH "lenet --print-config "

Test(settings, come_from_defaults_then_a_file_then_the_command_line) {
  expect_holds(OUTPUT(SHOW), "\"batch_size\": 64,\n    \"lr\": 0.001,");
  write_file("run.json", "{\"train\": {\"batch_size\": 8, \"lr\": 0.5}, \"profile.stacks\": false}");
  const char *shown = OUTPUT(SHOW "train.lr=2.5e-1 --config run.json train.optimizer=SGD");
  expect_holds(shown, "\"batch_size\": 8,\n    \"lr\": 0.25,\n    \"optimizer\": \"sgd\"");
  expect_holds(shown, "\"stacks\": false");
  write_file("shown.json", shown);
  expect_text(OUTPUT(SHOW "--config shown.json"), shown);
}

Test(settings, reach_the_run_and_each_of_its_processes) {
  write_file("run.json",
             "{\"train\": {\"batch_size\": 3, \"optimizer\": \"sgd\"}, \"data\": {\"size\": 20}}");
  const char *rows = OUTPUT(BENCH "lenet --config run.json -q --runs 2 profile.n_batches=6 data.channels=2;"
                                  "tracecsv log --by shape");
  expect_holds(rows, "[[3, 2, 20, 20], [6, 2, 5, 5]");
  expect_text(cell_of(rows, "Optimizer.step#SGD.step", "calls"), "2");
  REFUSES("--config must name a file", BENCH "lenet --runs 2 --config <(cat run.json)");
  OUTPUT(BENCH LENET " -o bare profile.shapes=no profile.memory=0 profile.stacks=false");
  expect_text(OUTPUT("grep -Ec 'Input Dims|\\[memory\\]|python_function' bare/*.json || true"), "0\n");
}

Test(settings, a_bad_key_or_value_is_named) {
  static const char *const CASES[][2] = {
      {"train.batch=1", "there is no setting 'train.batch' here; choose from train.batch_size, "},
      {"net.seq_length=8", "there is no setting 'net.seq_length' here"},
      {"verbose", "'verbose' is not a setting"},
      {"train.batch_size=0", "train.batch_size takes a whole number from 1 to 1000000000, not '0'"},
      {"train.batch_size=1.5", "not '1.5'"},
      {"train.batch_size=", "not ''"},
      {"train.batch_size=8k", "not '8k'"},
      {"train.lr=nan", "train.lr takes a number from 0 to 1000, not 'nan'"},
      {"net.dropout_in=1", "not '1'"},
      {"data.size=15", "from 16"},
      {"data.mode=real", "data.mode takes fake|dataset, not 'real'"},
      {"profile.memory=2", "takes true or false"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    REFUSES(CASES[i][1], BENCH "lenet %s", CASES[i][0]);
  REFUSES("a width of 16 does not divide among 5 heads", BENCH TRANSFORMER " net.heads=5");
}

Test(settings, a_bad_file_is_named) {
  static const char *const CASES[][2] = {
      {"{\"train\": {\"lr\": 1,}}", "run.json: line 1, column 20"},
      {"[]", "run.json: settings are a JSON object"},
      {"{\"train\": {\"rate\": 1}}", "run.json: there is no setting 'train.rate'"},
      {"{\"train\": 1}", "there is no setting 'train'"},
      {"{\"train\": {\"lr\": [1]}}", "train.lr takes a number from 0 to 1000, not '[1]'"},
      {"{\"train.lr\": {}}", "train.lr takes a number"},
      {"{\"data\": {\"path\": null}}", "data.path takes text in quotes, not null"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_file("run.json", CASES[i][0]);
    REFUSES(CASES[i][1], BENCH "lenet --config run.json");
  }
  REFUSES("absent.json: ", BENCH "lenet --config absent.json");
}

Test(settings, a_size_that_does_not_fit_in_memory_is_refused) {
  REFUSES("out of memory on cpu", BENCH "lenet train.batch_size=1e9 data.size=256");
  REFUSES("does not fit in memory", BENCH "transformer train.batch_size=1e9 net.seq_length=1e9");
  REFUSES("out of memory on cpu",
          BENCH "transformer --variant before train.batch_size=1 net.seq_length=3e6 net.width=1 net.heads=1");
  // This batch fits, but not beside the copy that fills it.
  long memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), image = 32 * 32 * sizeof(float);
  REFUSES("out of memory on cpu", BENCH "lenet data.mode=dataset train.batch_size=%ld",
          memory / image * 2 / 3);
  if (!IS_SANITIZED)
    REFUSES("out of memory", WITHIN_1_GB BENCH "simplenet train.batch_size=1e8");
}
