// Step types, workloads, memory, budgets and the diff's words, on traces small enough to work out by hand.
#include "tests/support/grid.h"
#include "tests/support/shell.h"

// Writes NAME.json from a Python expression for its events. `run` is the number of the run, if NAME is a
// folder.
static void write_trace(const char *name, int runs, const char *events) {
  write_file(
      "make.py",
      text_of(
          "import json, os\n"
          "def span(cat, name, ts, dur, tid=1, **args):\n"
          "    args = {key.replace('_', ' '): value for key, value in args.items()}\n"
          "    return [dict(ph='X', cat=cat, name=name, pid=run + 1, tid=tid, ts=ts, dur=dur, args=args)]\n"
          "def op(name, ts, dur, **more): return span('cpu_op', name, ts, dur, **more)\n"
          "def note(name, ts, dur): return span('user_annotation', name, ts, dur)\n"
          "def frame(name, ts, dur): return span('python_function', name, ts, dur)\n"
          "def kernel(name, ts, dur, tid=1):\n"
          "    return (span('cuda_runtime', 'cudaLaunchKernel', ts, 1, tid, correlation=ts)\n"
          "            + span('kernel', name, ts + 1, dur, 7, correlation=ts))\n"
          "def memory(ts, total):\n"
          "    args = {'Device Type': 0, 'Bytes': total, 'Total Allocated': total, 'Addr': ts}\n"
          "    return [dict(ph='i', name='[memory]', pid=run + 1, tid=1, ts=ts, args=args)]\n"
          "def in_turn(*steps):\n"
          "    events, now = [], 0\n"
          "    for name, time in steps:\n"
          "        events += note(name, now, time + run) + op('aten::mm', now, time + run)\n"
          "        now += time + run\n"
          "    return events\n"
          "def serve(prefills, decode_us, batch):\n"
          "    return in_turn(*[('execute_context_1(512)_generation_0(0)', 20000)] * prefills,\n"
          "                   *[(f'execute_context_0(0)_generation_{batch}({batch})', decode_us)] * 8)\n"
          "name, runs = '%s', %d\n"
          "if runs > 1: os.mkdir(name)\n"
          "for run in range(runs):\n"
          "    json.dump(%s, open(f'{name}/{run}.json' if runs > 1 else name + '.json', 'w'))\n",
          name, runs, events));
  OUTPUT("python3 make.py");
}

Test(step_types, another_mix_is_no_change_and_one_type_hides_no_other) {
  write_trace("a", 4, "serve(4, 1000, 32)");
  write_trace("more_prefills", 4, "serve(5, 1000, 32)");
  write_trace("slower_decode", 4, "serve(4, 1200, 32)");
  expect_code(run("tracecsv baseline a -o a.csv; tracecsv gate a.csv more_prefills"), 0, "pass");
  expect_code(run("tracecsv gate a.csv slower_decode"), 1,
              "regressed: Step time in decode steps went from 1.00 ms to 1.20 ms (+20.0%)");
  expect_code(run("tracecsv gate a.csv slower_decode --step-type prefill"), 0, "pass");
  expect_text(OUTPUT("tracecsv diff a slower_decode --columns name,step_type,delta_us"),
              "name,step_type,delta_us\naten::mm,decode,200.000\naten::mm,prefill,0.000\n");
}

Test(step_types, a_type_that_is_gone_is_no_pass) {
  write_trace("a", 4, "serve(4, 1000, 32)");
  write_trace("b", 4, "serve(0, 1000, 32)");
  expect_code(run("tracecsv gate a b --strict"), 4,
              "inconclusive: The workload changed: there are no prefill steps");
}

Test(workload, less_work_is_said_first_and_is_no_pass) {
  write_trace("a", 4, "serve(0, 1000, 32)");
  write_trace("half", 4, "serve(0, 900, 16)");
  write_trace("in_proportion", 4, "serve(0, 499, 16)");
  expect_code(
      run("tracecsv baseline a | tracecsv gate - half"), 4,
      "suspect: The workload changed: the batch size went from 32 to 16. A step does less, and its time "
      "for the same work changed by +80.0%.");
  expect_code(run("tracecsv gate a in_proportion"), 0, "inconclusive: The workload changed");
  expect_code(run("tracecsv gate half a"), 1,
              "regressed: The workload changed: the batch size went from 16 to 32.");
}

#define PEAKS(first, second)                                                       \
  "in_turn(('ProfilerStep#1', 1000), ('ProfilerStep#2', 1000)) + memory(9, " first \
  ") + memory(900, 1) + memory(1100, " second ")"

Test(memory, with_one_run_every_new_peak_must_be_higher) {
  write_trace("a", 1, PEAKS("1000", "1000"));
  write_trace("uneven", 1, PEAKS("1000", "1400"));
  write_trace("higher", 1, PEAKS("1300", "1400"));
  expect_code(run("tracecsv gate a.json uneven.json --checks memory"), 0, "inconclusive");
  expect_holds(expect_code(run("tracecsv gate a.json higher.json --checks memory"), 1, "(+40.0%)"),
               "leaves out what was allocated before recording");
}

Test(memory, an_unsettled_check_keeps_the_verdict_from_a_pass) {
  write_trace("a", 4, PEAKS("[1000, 1000, 1000, 1300][run]", "1000"));
  write_trace("b", 4, PEAKS("[1000, 1400, 1400, 1400][run]", "1000"));
  expect_code(run("tracecsv gate a b --checks time --strict"), 0, "pass");
  expect_code(run("tracecsv gate a b --strict"), 4, "Peak CPU memory went from");
}

Test(budgets, only_a_ban_accepts_an_absent_name) {
  write_trace("a", 1, "in_turn(('ProfilerStep#1', 1000))");
  cr_expect(!strstr(OUTPUT("tracecsv gate a.json --budget 'aten::nonzero.calls<=0'"), "closest"));
  expect_holds(OUTPUT("tracecsv gate a.json --budget 'aten::mn.calls<1'"), "the closest name is aten::mm");
  expect_holds(OUTPUT("tracecsv gate a.json --budget 'mm.calls<=0'"), "the closest name is aten::mm");
  REFUSES("names nothing", "tracecsv gate a.json --budget 'aten::mn.calls>=1'");
  expect_holds(
      expect_code(run("tracecsv gate a.json --budget 'aten::mm.calls<=0' --format junit"), 1, "broken"),
      "verdict: regressed</failure>");
  OUTPUT("tracecsv gate $DATA/runs/base/run01* --budget 'peak_device_mem_bytes<=1.5GiB'");
}

Test(budgets, a_range_around_backward_holds_the_work_of_autograds_thread) {
  write_trace(
      "a", 1,
      "note('ProfilerStep#1', 0, 1000) + note('forward', 5, 110) + op('aten::mm', 10, 100, Sequence_number=5)"
      " + note('backward', 140, 800) + op('MmBackward0', 200, 700, tid=2, Sequence_number=5, Fwd_thread_id=1)"
      " + kernel('gemm', 225, 600, tid=2)");
  expect_code(run("tracecsv gate a.json --budget 'backward.device_total_us<=50us'"), 1,
              "the worst step has 600.");
  OUTPUT("tracecsv gate a.json --budget 'forward.device_total_us<=0'");
}

Test(baseline, gives_the_candidate_its_own_choice_of_steps) {
  OUTPUT("tracecsv baseline $DATA/runs/base --step-name '^mlp$' --steps 2-6 -o b.csv");
  expect_holds(OUTPUT("tracecsv gate b.csv $DATA/runs/base"), "(+0.0%)");
  REFUSES("may not be the same thing",
          "tracecsv gate $DATA/formats/baseline-2.csv $DATA/runs/base --step-name '^mlp$'");
}

Test(baseline, version_1_keeps_its_test_and_its_steps) {
  const char *checks =
      expect_code(run("tracecsv gate $DATA/formats/baseline-1.csv $DATA/runs/slow_loader --format csv"), 1,
                  "Step time went from 5.87 ms to 7.31 ms (+24.5%). The largest cause is load batch");
  cr_expect(!strstr(checks, "step_quiet"));
  REFUSES("only the first side has steps", "zcat $DATA/runs/base/run01* | sed s/ProfilerStep/Iteration/ | "
                                           "tracecsv gate $DATA/formats/baseline-1.csv -");
}

Test(baseline, version_2_opens_whole_and_is_no_larger) {
  OUTPUT("mkdir a; cp $DATA/runs/base/run0[4-6]* a");
  const char *checks =
      expect_code(run("tracecsv gate $DATA/formats/baseline-2.csv a --format csv"), 0, "pass");
  expect_text(cell_of(checks, "step_calibrated", "change_pct"), "0.00");
  const char *METRICS[] = {"wall", "self_cpu", "self_device", "cpu_total", "device_total"};
  for (size_t i = 0; i < COUNT_OF(METRICS); i++) {
    Grid rows = grid_of(OUTPUT("tracecsv diff $DATA/formats/baseline-2.csv a --metric %s", METRICS[i]));
    cr_expect_leq(llabs(grid_figure(&rows, 0, "delta_us")), 3); // the largest, in nanoseconds
  }
  OUTPUT("test $(tracecsv baseline a | wc -c) -le $(wc -c < $DATA/formats/baseline-1.csv)");
  REFUSES("sorted", "(head -n 2 $DATA/formats/baseline-2.csv; tail -n +3 $DATA/formats/baseline-2.csv | "
                    "sort) | tracecsv gate - a");
  REFUSES("--within needs traces", "tracecsv diff $DATA/formats/baseline-2.csv a --within mlp");
  REFUSES("is damaged", "sed 's/1x#/1y#/' $DATA/formats/baseline-2.csv | tracecsv gate - a");
}

Test(tables, a_shortened_one_has_no_total) {
  OUTPUT("cp $DATA/runs/base/run01* t.gz; tracecsv t.gz -o all.csv; tracecsv t.gz --top 10 -o top.csv;"
         "tracecsv t.gz --kind kernel --top 3 -o kernels.csv; head -n 13 $DATA/real/streams/table.txt > "
         "pasted.txt");
  expect_code(run("tracecsv diff top.csv all.csv"), 0,
              "only the rows that both have are compared. None of them changed.");
  expect_code(run("tracecsv diff kernels.csv all.csv --metric device_total"), 0, "gives no total");
  expect_code(run("tracecsv diff pasted.txt $DATA/real/streams/table.txt"), 0, "gives no total");
  REFUSES("has no total to judge", "tracecsv gate top.csv all.csv");
}

Test(sentence, names_the_largest_change_of_either_sign) {
  write_trace("a", 1, "op('bmm', 0, 3000) + op('copy', 3000, 200) + op('add', 3200, 300)");
  write_trace("b", 1, "op('bmm', 0, 1000) + op('copy', 1000, 1400) + op('add', 2400, 1300)");
  expect_code(run("tracecsv diff a.json b.json"), 0,
              "(+5.71%). The largest change is in bmm (-2.00 ms), which is outweighed by copy (+1.20 ms) and "
              "add (+1.00 ms).");
}

Test(sentence, nets_kernels_that_took_each_others_place) {
  write_trace("a", 1, "kernel('sm90_xmma_gemm', 0, 5000) + kernel('softmax_forward', 5000, 1000)");
  write_trace("b", 1, "kernel('cutlass_gemm', 0, 4900) + kernel('softmax_forward', 4900, 400)");
  expect_code(run("tracecsv diff a.json b.json --by kernel"), 0,
              "led by softmax_forward (-600.0 us) and different gemm kernels (-100.0 us net).");
  write_trace("c", 1, "kernel('old_thing', 0, 5000)");
  write_trace("d", 1, "kernel('new_thing', 0, 3000)");
  expect_code(run("tracecsv diff c.json d.json --by kernel"), 0,
              "led by different kernels of no known class (-2.00 ms net).");
}

Test(sentence, says_kernels_and_idle_time_in_words) {
  write_trace("a", 1, "kernel('void at::native::fill_kernel<float>(int)', 0, 1000) + kernel('k', 1100, 100)");
  write_trace("b", 1, "kernel('void at::native::fill_kernel<float>(int)', 0, 3000) + kernel('k', 4100, 100)");
  expect_code(run("tracecsv diff a.json b.json --by kernel"), 0,
              "led by fill_kernel (+2.00 ms) and the device's idle time (+1.00 ms).");
}

Test(sentence, says_a_missing_key_in_words_and_keeps_users_names) {
  write_trace("a", 1, "op('mm', 0, 1000) + note('my kernel (new)', 1000, 100)");
  write_trace("b", 1, "op('mm', 0, 3000) + note('my kernel (new)', 3000, 1100)");
  expect_code(run("tracecsv diff a.json b.json --by annotation"), 0,
              "led by work with no annotation (+2.00 ms) and my kernel (new) (+1.00 ms).");
}

Test(sentence, names_what_offsets_much_of_the_change) {
  write_trace("a", 1, "op('bmm', 0, 3000) + op('copy', 3000, 200)");
  write_trace("b", 1, "op('bmm', 0, 1000) + op('copy', 1000, 1200)");
  expect_code(run("tracecsv diff a.json b.json"), 0,
              "led by bmm (-2.00 ms), and partly offset by copy (+1.00 ms).");
}

Test(sentence, is_not_led_by_rows_that_explain_little) {
  write_trace("a", 1, "sum((op(f'op{i}', 100 * i, 100) for i in range(50)), [])");
  write_trace("b", 1, "sum((op(f'op{i}', 200 * i, 200) for i in range(50)), [])");
  expect_code(run("tracecsv diff a.json b.json"), 0, "(2.00x slower), and no row explains much of that.");
}

#define TOKENIZE(time)                                                                                    \
  "frame('a.py(1): main', 0, " time " + 410) + op('empty', 0, 10) + frame('a.py(8): tokenize', 10, " time \
  ") + op('mm', " time " + 10, 400)"

Test(sentence, names_the_python_function_behind_idle_time) {
  write_trace("a", 1, TOKENIZE("100"));
  write_trace("b", 1, TOKENIZE("700"));
  expect_code(run("tracecsv diff a.json b.json"), 0, "a.py: tokenize takes 600.0 us longer.");
  expect_text(cell_of(OUTPUT("tracecsv diff a.json b.json --by function"), "a.py: tokenize", "delta_us"),
              "600.000");
}

#define LAYERS(widths)                                                                            \
  "frame('nn.Module: Net_0', 0, 9000) + sum((frame(f'nn.Module: Linear_{i}', 2000 * i, w + 2) + " \
  "op('aten::linear', "                                                                           \
  "2000 * i + 1, w, Input_Dims=[[8, 4], [w, 4]]) for i, w in enumerate(" widths ")), [])"

Test(sentence, an_inserted_layer_does_not_blame_the_renumbered_ones) {
  write_trace("a", 1, LAYERS("[100, 1500, 200]"));
  write_trace("b", 1, LAYERS("[100, 50, 1500, 200]"));
  const char *rows = expect_code(run("tracecsv diff a.json b.json --by module --metric self_cpu"), 0,
                                 "A layer was added: Net_0;Linear_1.");
  expect_text(cell_of(rows, "Net_0;Linear_1", "status"), "added");
  expect_text(cell_of(rows, "Net_0;Linear_2", "status"), "same");
  rows = expect_code(run("tracecsv diff b.json a.json --by module --metric self_cpu"), 0,
                     "A layer was removed: Net_0;Linear_1.");
  expect_text(cell_of(rows, "Net_0;Linear_1 (removed)", "delta_us"), "-50.000");
}

Test(sentence, modules_by_class_add_up_whatever_their_numbers) {
  write_trace("a", 1, LAYERS("[100, 1500, 200]"));
  write_trace("b", 1, LAYERS("[100, 50, 1500, 200]"));
  expect_text(cell_of(OUTPUT("tracecsv diff a.json b.json --by module-class --metric self_cpu"), "Linear",
                      "delta_us"),
              "50.000");
  expect_code(run("tracecsv diff a.json b.json"), 0, "A layer was added: Net_0;Linear.");
}

Test(sentence, says_that_a_sync_appeared) {
  write_trace("a", 1, "note('ProfilerStep#1', 0, 500) + kernel('gemm', 10, 400)");
  write_trace("b", 1,
              "note('ProfilerStep#1', 0, 600) + kernel('gemm', 10, 400) + span('cuda_runtime', "
              "'cudaStreamSynchronize', 20, 395)");
  expect_code(run("tracecsv diff a.json b.json"), 0,
              "A sync appeared: the host waits for the device 1 time a step");
}

static void write_rank(const char *side, int rank, int work, int step) {
  write_trace(
      text_of("%s/%d", side, rank), 1,
      text_of("dict(distributedInfo=dict(rank=%d, world_size=3), traceEvents=note('ProfilerStep#1', 0, %d) + "
              "kernel('gemm', 0, %d) + kernel('ncclDevKernel_AllReduce', %d, %d))",
              rank, step, work, work, step - work - 1));
}

Test(sentence, says_which_rank_is_late_and_gives_each_rank_its_own_step) {
  OUTPUT("mkdir a b");
  for (int rank = 0; rank < 3; rank++) {
    write_rank("a", rank, 800, 1000);
    write_rank("b", rank, rank == 2 ? 1300 : 800, 1500);
  }
  const char *rows = expect_code(run("tracecsv diff a b --by rank"), 0, "from 1.00 ms to 1.50 ms a step");
  expect_text(cell_of(rows, "1", "after_us"), "1500.000");
  expect_code(run("tracecsv gate a b"), 4, "Rank 2 is late: its own work takes 500.0 us longer");
}

Test(scale, a_thousand_runs_with_their_own_labels_need_little_memory) {
  write_trace(
      "a", 1000,
      "note('ProfilerStep#1', 0, 510) + sum((note(f'request {run} {i}', 10 * i, 8) for i in range(20)), [])");
  expect_code(run(WITHIN_1_GB "tracecsv diff a a --threads 2 --top 1"), 0, "stayed at 510.0 us");
  expect_code(run(WITHIN_1_GB "tracecsv baseline a --threads 2 -o a.csv; tracecsv gate a.csv a --threads 2"),
              0, "pass");
  OUTPUT("test $(wc -c < a.csv) -lt 4000000");
}
