#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define TABLE "$DATA/real/streams/table.txt"

Test(tables, give_the_figures_of_a_trace_and_count_nothing_twice) {
  const char *csv = OUTPUT("tracecsv " TABLE);
  expect_text(cell_of(csv, "aten::mm", "self_cpu_us"), "143.189");
  expect_text(cell_of(csv, "aten::mm", "self_device_us"), "8030.000");
  expect_text(cell_of(csv, "aten::mm", "cpu_mem_bytes"), "");
  expect_text(cell_of(csv, "prefetch", "kind"), "annotation");
  expect_text(cell_of(csv, "cudaLaunchKernel", "kind"), "runtime");
  expect_text(cell_of(csv, "Memset (Device)", "self_device_us"), "");
  Grid device = grid_of(OUTPUT("tracecsv " TABLE " --kind kernel,memcpy,memset"));
  cr_expect_eq(device.rows, 7);
  cr_expect(llabs(grid_sum(&device, "device_total_us") - 12103781) < 1000);
}

Test(tables, are_the_same_however_they_were_logged_or_pasted) {
  const char *filters[] = {"sed 's/$/\\r/'",
                           "sed 's/^/[rank3]: 2027-01-02 10:00:00,123 INFO /'",
                           "awk '{print \"[\" NR * 97 \"ms] \" $0}'",
                           "sed 's/.*/\\x1b[36m&\\x1b[0m/'",
                           "sed 's/^/> /'",
                           "tr -s ' '",
                           "sed -E 's/^ +//; s/ {2,}/\\t/g'",
                           "sed G",
                           "sed -E 's/^ *| {2,}/ | /g'",
                           "sed '1s/^/\\xef\\xbb\\xbf/'",
                           "sed '1i {\"loss\": 1.5}'",
                           "sed '5i loss 0.3 in 12ms'",
                           "gzip"};
  const char *wanted = OUTPUT("tracecsv " TABLE);
  for (size_t i = 0; i < COUNT_OF(filters); i++)
    cr_expect_str_eq(OUTPUT("%s < " TABLE " | tracecsv", filters[i]), wanted, "%s", filters[i]);
}

Test(tables, are_found_at_the_end_of_a_long_log) {
  expect_text(OUTPUT("(yes 'step 1 Name x loss 0.25' | head -c 3000001; echo; cat " TABLE ") | tracecsv"),
              OUTPUT("tracecsv " TABLE));
}

Test(tables, several_are_numbered_and_never_added) {
  expect_text(OUTPUT("tracecsv $DATA/edge/table-interleaved-ranks.log --columns table,cpu_total_us"),
              "table,cpu_total_us\n1,8000.000\n2,1200000.000\n");
  REFUSES("printed their tables at once", "sed p " TABLE " | tracecsv");
}

Test(tables, read_shapes_stacks_flops_and_other_devices) {
  expect_text(OUTPUT("tracecsv $DATA/edge/table-flops-source-swapped.txt --columns name,stack,flops"),
              "name,stack,flops\naten::mm,main.py(3): run;net.py(12): forward,16384\naten::t,,\n");
  write_file("t.txt", "Name  Overload Name  CPU total  Self XPU  Self XPU Mem  # of Calls  Input Shapes\n"
                      "my  op  int  1.500s  2.000ms  -1.50 Kb  3  [[1, 2], []]\n");
  expect_text(OUTPUT("tracecsv t.txt --columns "
                     "name,overload,input_shapes,cpu_total_us,self_device_us,self_device_mem_bytes"),
              "name,overload,input_shapes,cpu_total_us,self_device_us,self_device_mem_bytes\nmy  "
              "op,int,\"[[1, 2], []]\",1500000.000,2000.000,-1536\n");
}

Test(tables, a_garbled_or_cut_row_is_lost_loudly) {
  expect_code(run("sed '6s/ms  .*/ms/' " TABLE " | tracecsv"), 3, "line 6");
  expect_code(run("head -n 16 " TABLE " | head -c -4 | tracecsv"), 3, "line 16");
}

Test(tables, a_row_missing_from_a_cut_one_makes_the_sum_unknown) {
  const char *csv = OUTPUT("sed 6d " TABLE " > cut.txt; tracecsv cut.txt " TABLE);
  expect_text(cell_of(csv, "aten::item", "calls"), "");
  expect_text(cell_of(csv, "aten::mm", "calls"), "6");
}

Test(tables, torch_csv_gives_back_the_printed_cells) {
  expect_holds(OUTPUT("tracecsv " TABLE " --format torch-csv"),
               "\n\"void at::native::vectorized_elementwise_kernel<4, "
               "at...\",0.00%,0.000us,0.00%,0.000us,0.000us,93.022us,0.46%,");
  expect_text(OUTPUT("tracecsv " TABLE " --format torch-table"), OUTPUT("cat " TABLE));
}

Test(tables, torch_table_of_a_trace_has_pytorchs_rows) {
  const char *ours =
      OUTPUT("tracecsv $DATA/real/transformer_before --format torch-table | grep -a '  aten::bmm '");
  expect_text(ours, OUTPUT("grep -a '  aten::bmm ' $DATA/real/transformer_before/table.txt"));
}
