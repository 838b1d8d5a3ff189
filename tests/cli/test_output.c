#include "tests/support/grid.h"
#include "tests/support/shell.h"

#include <jansson.h>

#define STREAMS "$DATA/real/streams"

static void write_labels(const char *file, int duration) {
  const char *labels[] = {"=1+1",           "'=x",     "<b>bold</b> | *pipe*", "a\\\"b,c\\nd",
                          "\\u001b[31mred", " padded "};
  Buffer text = {0};
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    buffer_printf(&text, "%s{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"%s\",\"ts\":%zu,\"dur\":%d}",
                  i ? "," : "[", labels[i], 1 + i * duration, duration);
  write_file(file, text_of("%s]", buffer_text(&text)));
  vec_free(&text);
}

Test(output, labels_stay_text_in_every_format) {
  write_labels("t.json", 10);
  expect_text(OUTPUT("tracecsv t.json --columns name"),
              "name\n\x1b[31mred\n\" padded \"\n''=x\n<b>bold</b> | *pipe*\n'=1+1\n\"a\"\"b,c\nd\"\n");
  expect_text(OUTPUT("tracecsv t.json | tracecsv"), OUTPUT("tracecsv t.json"));
  expect_holds(OUTPUT("tracecsv t.json --format markdown"), "| &lt;b&gt;bold&lt;/b&gt; \\| \\*pipe\\* |");
  expect_holds(OUTPUT("tracecsv t.json --format table"), "\\x1b[31mred");
  expect_holds(OUTPUT("tracecsv t.json --format torch-table"), "a\"b,c\\nd");
  expect_holds(OUTPUT("tracecsv stacks t.json --format svg"), "&#60;b&#62;bold&#60;/b&#62;");
  expect_holds(OUTPUT("tracecsv stacks t.json --format folded"), "a\"b,c\\nd 10\n");
  json_t *rows = json_loads(OUTPUT("tracecsv t.json --format json"), 0, NULL);
  expect_text(json_string_value(json_object_get(json_array_get(rows, 5), "name")), "a\"b,c\nd");
  cr_expect(json_is_null(json_object_get(json_array_get(rows, 0), "self_device_us")));
  json_decref(rows);
}

Test(output, labels_stay_text_in_comparisons) {
  write_labels("a.json", 10);
  write_labels("b.json", 20);
  const char *commands[] = {"gate --format markdown",
                            "gate --format junit --budget '<b>bold</b> | *pipe*.calls<=1'",
                            "diff --format markdown", "diff --format svg"};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    Result result = run("tracecsv %s a.json b.json", commands[i]);
    cr_expect(strstr(result.out, "bold") && !strstr(result.out, "<b>") && !strchr(result.out, '\x1b') &&
                  !strchr(result.err, '\x1b'),
              "%s", commands[i]);
  }
}

Test(output, rows_can_be_filtered_sorted_and_cut) {
  expect_text(expect_code(run("tracecsv " STREAMS
                              " --sort self_cuda_time_total --top 1 --columns name,self_device_us"),
                          0, "1 of 33 rows, with 66.3% of self_device_us"),
              "name,self_device_us\naten::mm,8029.988\n");
  expect_text(OUTPUT("tracecsv " STREAMS
                     " --match '^(side|main) \\w+$' --kind annotation --sort name --columns name"),
              "name\nmain work\nside work\n");
  REFUSES("choose from name, kind, calls", "tracecsv " STREAMS " --sort nope");
}

Test(output, a_terminal_gets_a_table_that_fits) {
  expect_text(
      OUTPUT(
          "script -qec 'stty cols 100; tracecsv " STREAMS
          "' /dev/null > screen; grep -c '^aten::mm  *op ' screen; LC_ALL=C.UTF-8 awk 'length > 103' screen"),
      "1\n");
  expect_holds(OUTPUT("script -qec tracecsv /dev/null"), "Usage:");
}

Test(output, a_progress_bar_shows_only_on_a_terminal_after_a_second) {
  expect_holds(OUTPUT("script -qec '(sleep 1.3; zcat " STREAMS "/*.gz) | tracecsv -o t.csv' /dev/null"),
               "reading:");
  expect_text(run("(sleep 1.3; zcat " STREAMS "/*.gz) | tracecsv").err, "");
}

Test(output, a_file_takes_its_format_from_its_extension) {
  expect_holds(OUTPUT("tracecsv " STREAMS " -o t.MD && cat t.MD"), "| name | kind |");
  expect_holds(OUTPUT("tracecsv " STREAMS " -o t.md --format tsv && cat t.md"), "name\tkind");
  REFUSES("cannot write svg", "tracecsv " STREAMS " -o t.svg");
}

Test(output, an_extension_that_cannot_be_kept_is_refused) {
  REFUSES("writes no .PNG files; name the file .svg", "tracecsv stacks " STREAMS " -o flame.PNG");
  REFUSES("writes no .xlsx files", "tracecsv " STREAMS " -o t.xlsx");
  expect_text(OUTPUT("tracecsv " STREAMS " -o t.2 && ls"), "t.2\n");
}

Test(output, a_link_stays_a_link) {
  expect_holds(OUTPUT("mkdir a b; ln -s ../b/t.csv a/next; ln -s a/next t.csv; tracecsv " STREAMS
                      " -o t.csv && test -L t.csv && test -L a/next && cat b/t.csv"),
               "name,kind");
  REFUSES("No such file", "ln -s gone/t.csv lost.csv; tracecsv " STREAMS " -o lost.csv");
  REFUSES("symbolic links", "ln -s loop.csv loop.csv; tracecsv " STREAMS " -o loop.csv");
}

Test(output, a_forgotten_name_destroys_no_profile) {
  OUTPUT("zcat " STREAMS "/*.gz | tee 1.json > 2.json; tar cf all.tar 1.json; cp $DATA/real/lenet/table.txt "
         "1.log; cp 1.log 2.log");
  REFUSES("1.json holds a profile", "tracecsv -o *.json");
  REFUSES("1.json holds a profile", "tracecsv gate --budget 'syncs<=9' -o *.json");
  REFUSES("all.tar holds a profile", "tracecsv --format csv -o all.tar 2.json");
  REFUSES("1.log holds a profile", "tracecsv -o *.log");
  OUTPUT("cmp 1.json 2.json && cmp 1.log 2.log");
  OUTPUT("for _ in 1 2; do tracecsv 2.json -o out.json && tracecsv report 2.json -o report.json && tracecsv "
         "2.log -o out.log || exit; done");
}

Test(failures, a_signal_leaves_no_temporary_file) {
  // The output takes long enough to write for the signal to find it unfinished.
  OUTPUT("(echo '['; yes '{\"ph\":\"X\",\"ts\":1,\"dur\":0,\"name\":\"'$(printf %%2000s)'\"},' | head "
         "-20000; echo ']') > t.json");
  const char *signals[] = {"QUIT", "XCPU"};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    expect_text(
        OUTPUT("set -m; ulimit -c 0; tracecsv events t.json -o out.csv & "
               "until compgen -G 'out.csv*' > /dev/null; do :; done; kill -%s $!; wait; rm -f out.csv; ls",
               signals[i]),
        "t.json\n");
}

Test(failures, leave_an_existing_file_as_it_was) {
  write_file("out.csv", "precious");
  REFUSES("nope.json: cannot open", "tracecsv nope.json -o out.csv");
  REFUSES("File too large", "ulimit -f 1; tracecsv " STREAMS " -o out.csv");
  REFUSES("also an input", "tracecsv out.csv -o ./out.csv");
  expect_text(OUTPUT("ls; cat out.csv"), "out.csv\nprecious");
}

Test(failures, a_full_disk_is_an_error_and_a_closed_pipe_is_not) {
  REFUSES("No space left", "tracecsv " STREAMS " > /dev/full");
  REFUSES("No such file", "tracecsv " STREAMS " -o nope/t.csv");
  Result result = run("set -o pipefail; tracecsv events $DATA/real/resnet18 | head -c 4");
  expect_text(expect_code(result, 0, ""), "name");
  expect_text(result.err, "");
}

Test(failures, running_out_of_memory_is_a_clear_error, .disabled = IS_SANITIZED) {
  if (getenv("QEMU_LD_PREFIX")) // the emulator alone needs more than this limit
    return;
  REFUSES("out of memory",
          "(echo '['; yes '{\"ph\":\"X\",\"ts\":1,\"dur\":1},') | (ulimit -v 150000; tracecsv -o out.csv)");
  expect_text(OUTPUT("ls"), "");
}

Test(usage, mistakes_say_what_to_do) {
  REFUSES("unknown option '--nope'", "tracecsv --nope");
  REFUSES("--top needs a value", "tracecsv --top");
  REFUSES("whole number above 0", "tracecsv --top -1");
  REFUSES("gpu has no option --depth", "tracecsv gpu --depth 2");
  REFUSES("--by takes name, shape", "tracecsv --by nope");
  REFUSES("not a regular expression", "tracecsv --match '('");
  expect_holds(OUTPUT("tracecsv --help"), "Examples:");
  expect_holds(OUTPUT("tracecsv gate --help"), "--budget");
  expect_holds(OUTPUT("tracecsv --version"), "tracecsv " TRACECSV_VERSION);
}

Test(output, pytorchs_layout_has_a_column_for_every_key) {
  expect_holds(OUTPUT("tracecsv $DATA/real/lenet --by phase,shape,class,step --format torch-csv | head -1"),
               "# of Calls,Input Shapes,class,step,phase\n");
}
