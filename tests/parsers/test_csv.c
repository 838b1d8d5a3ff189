#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define TRACES "$DATA/real/odd_names $DATA/real/resnet18"

Test(csv, reads_back_exactly_in_every_dialect) {
  const char *dialects[] = {"",
                            "--format tsv",
                            "--decimal-comma --bom",
                            "--decimal-comma --delimiter ,",
                            "--delimiter ';'",
                            "--delimiter '|'"};
  const char *wanted = OUTPUT("tracecsv " TRACES " --columns all");
  for (size_t i = 0; i < COUNT_OF(dialects); i++)
    cr_expect_str_eq(OUTPUT("tracecsv " TRACES " --columns all %s | tracecsv --columns all", dialects[i]),
                     wanted, "%s", dialects[i]);
}

Test(csv, parts_merge_into_exactly_the_whole) {
  const char *options[] = {
      "", "--by shape", "--by rank,step,thread",
      "--columns name,kind,calls,cpu_total_us,device_total_us,wall_us,min_us,max_us,flops"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    const char *whole = OUTPUT("tracecsv $DATA/real/{lenet,resnet18,lenet_cpu*} %s", options[i]);
    OUTPUT("n=0; for t in $DATA/real/{lenet,resnet18,lenet_cpu*}; do tracecsv $t %s -o $((++n)).csv; done",
           options[i]);
    expect_text(OUTPUT("tracecsv [123].csv %s", options[i]), whole);
    expect_text(OUTPUT("cat [123].csv | tracecsv %s", options[i]), whole);
  }
}

Test(csv, a_figure_that_cannot_merge_is_blank) {
  write_file("a.csv", "name,kind,calls,self_cpu_us,median_us,max_us\nx,op,1,2,2,2\n");
  write_file("b.csv", "name,kind,calls,median_us,max_us\nx,op,1,4,4\n");
  expect_text(OUTPUT("tracecsv a.csv b.csv --columns calls,self_cpu_us,median_us,max_us"),
              "calls,self_cpu_us,median_us,max_us\n2,,,4.000\n");
}

Test(csv, is_the_same_after_a_spreadsheet) {
  const char *files[] = {
      "name,kind,calls,cpu_total_us\n'=a,op,1200,1234.5\n",
      "\xEF\xBB\xBFMy "
      "timings;;;\r\n;;;\r\nCPU_Total_us;Name;Calls;KIND;note\r\n;;;\r\n1.234,50;=a;1.200;Op;slow\r\n\r\n",
      "sep=,\nname, kind, calls, cpu_total_us\n=a, op,\"1,200\",\"1,234.500\",,\n",
      "name\tkind\tcalls\tcpu_total_us\r=a\top\t1\xC2\xA0"
      "200\t1.2345E+03\r"};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    write_file("t.csv", files[i]);
    expect_text(OUTPUT("tracecsv t.csv --columns name,kind,calls,cpu_total_us"),
                "name,kind,calls,cpu_total_us\n'=a,op,1200,1234.500\n");
  }
}

Test(csv, retyped_headers_and_a_total_row_change_nothing) {
  write_file("t.csv", "Name,Calls,Self CPU (us),cpu mem bytes\na,1,2,(8)\nb,2,3,0\nTotal,3,5,\n");
  expect_text(OUTPUT("tracecsv t.csv --columns name,self_cpu_us,cpu_mem_bytes"),
              "name,self_cpu_us,cpu_mem_bytes\na,2.000,-8\nb,3.000,0\n");
}

Test(csv, what_is_ambiguous_or_wrong_names_its_line) {
  REFUSES("line 2: '1,234' may have a decimal comma",
          "printf 'name,cpu_total_us\\na,\"1,234\"\\n' | tracecsv");
  REFUSES("a comma in '2,5' (line 3)", "printf 'name;cpu_total_us\\na;1.5\\nb;2,5\\n' | tracecsv");
  REFUSES("line 3 has no kind", "printf 'name,kind,calls\\na,op,1\\nTotal,,1\\n' | tracecsv");
  REFUSES("line 2 has 3 cells", "printf 'name,calls\\nf(a, b),1\\n' | tracecsv");
  REFUSES("line 2 is not UTF-8", "printf 'name,calls\\ngr\\xf6\\xdfe,1\\n' | tracecsv");
  expect_code(run("printf 'name,calls,cpu_total_us\\na,1,2\\nb,1' | tracecsv"), 3, "line 3");
}

Test(csv, reads_what_users_scripts_write) {
  expect_text(OUTPUT("tracecsv $DATA/real/streams/table.txt --format torch-csv | tracecsv"),
              OUTPUT("tracecsv $DATA/real/streams/table.txt"));
  expect_text(cell_of(OUTPUT("tracecsv $DATA/real/streams/key_averages.csv"), "aten::mm", "self_cpu_us"),
              "143.189");
}

Test(formats, stored_files_of_version_1_still_open) {
  // A short name is made from the name anew.
  const char *without_short_names = "sed -E 's/,(\"[^\"]*\"|[^,]*)(,[^,]*)$/\\2/'";
  expect_text(OUTPUT("tracecsv $DATA/formats/timings-1.csv --columns all | %s", without_short_names),
              OUTPUT("%s $DATA/formats/timings-1.csv", without_short_names));
  expect_code(run("tracecsv gate $DATA/formats/baseline-1.csv $DATA/runs/slow_loader"), 1, "load batch");
}

Test(csv, a_count_of_calls_that_may_be_grouped_is_refused) {
  write_file("point.csv", "Name;Self CPU;# of Calls\naten::mm;1.5ms;1.050\n");
  write_file("comma.csv", "Name\tSelf CPU\t# of Calls\naten::mm\t1.5ms\t1,050\n");
  REFUSES("thousands separator", "tracecsv point.csv");
  REFUSES("thousands separator", "tracecsv comma.csv");
}

Test(csv, one_without_shares_is_still_known_to_be_shortened) {
  const char *choices[][2] = {
      {"name,self_cpu_us --top 10", "name,self_cpu_us"},
      {"name,calls,self_cpu_us --kind op", "name,calls,self_cpu_us"},
      {"name,self_cpu_us --top 10", "name,self_cpu_us --top 10 --sort calls"},
      {"name,self_cpu_us,cpu_total_us --top 7", "name,self_cpu_us,cpu_total_us --top 8"}};
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    OUTPUT(
        "tracecsv $DATA/real/lenet --columns %s -o a.csv && tracecsv $DATA/real/lenet --columns %s -o b.csv",
        choices[i][0], choices[i][1]);
    cr_expect_not(strstr(expect_code(run("tracecsv diff a.csv b.csv"), 0, "None of them changed"), "added"));
    REFUSES("shortened", "tracecsv gate a.csv b.csv --checks time");
  }
  write_file("a.csv", "name,self_cpu_us\nx,1\ny,2\n");
  write_file("b.csv", "name,self_cpu_us\nx,1\n");
  expect_holds(expect_code(run("tracecsv diff a.csv b.csv"), 0, "taken to be whole"), "removed");
}
