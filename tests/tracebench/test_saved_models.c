#include "tests/support/random_trace.h"
#include "tests/tracebench/bench.h"

#define VERSION_1 "$DATA/formats/model-1"
#define VERSION_2 "$DATA/formats/model-2"
#define FRESH_COPY "rm -rf m; cp -r " VERSION_1 " m; "
#define RUN_ONCE BENCH "run m --no-profile profile.n_batches=1 "

Test(saved_models, run_at_other_shapes) {
  static const char *const CASES[][3] = {
      {SIMPLENET, "7,10", "[[7, 10], [50, 10], [50]]"},
      {LENET, "3x1x32x32", "[[3, 84], [10, 84], [10]]"},
      {TRANSFORMER " --variant before", "3,5,16", "[[3, 4, 5, 5], []]"},
      {TRANSFORMER, "'1, 9, 16'", "[[1, 4, 9, 4], [1, 4, 9, 4], [1, 4, 9, 4]]"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    OUTPUT(GRAPH "%s --save m %s", CASES[i][0], i % 2 ? "--optimized" : "");
    Result rows = run("rm -rf log; " BENCH "run m -q --shape %s && tracecsv log --by shape", CASES[i][1]);
    expect_text(rows.err, "");
    expect_holds(rows.out, CASES[i][2]);
    expect_holds(OUTPUT(BENCH "run m --jit -o jit"), "wrote 1 trace");
  }
}

Test(saved_models, a_shape_that_does_not_fit_is_refused) {
  OUTPUT(GRAPH LENET " --save m");
  REFUSES("--shape takes 4 sizes, like the [4, 1, 32, 32]", RUN_ONCE "--shape 4,32,32");
  REFUSES("--shape takes 4 sizes", RUN_ONCE "--shape -1,1,32,32");
  REFUSES("--shape takes 4 sizes", RUN_ONCE "--shape 1,,32,32");
  REFUSES("would be empty", RUN_ONCE "--shape 0,1,32,32");
  REFUSES("does not fit in memory", RUN_ONCE "--shape 99999999999999,1,32,32");
  REFUSES("does not fit the weight [6, 1, 5, 5]", RUN_ONCE "--shape 1,3,32,32");
  REFUSES("cannot multiply", RUN_ONCE "--shape 1,1,28,28");
}

Test(saved_models, every_format_version_opens) {
  for (int version = 1; version <= 2; version++) {
    const char *rows = OUTPUT(
        "rm -rf log; " BENCH "run $DATA/formats/model-%d -q --shape 5,3,4; tracecsv log --by shape", version);
    expect_holds(cell_of(rows, "fused::linear_relu", "input_shapes"), "[[5, 3, 4], [6, 4], [6]]");
    expect_text(cell_of(rows, "MLP", "calls"), "5");
  }
}

Test(saved_models, the_checksum_catches_a_changed_graph_but_not_changed_line_ends) {
  const char *copy = "rm -rf m; cp -r " VERSION_2 " m; sed -i '%s' m/graph.txt; " RUN_ONCE;
  OUTPUT(copy, "s/$/ \\r/; 1s/^/\\xef\\xbb\\xbf/; $G");
  REFUSES("m/graph.txt: the graph does not match its checksum", copy, "1s/, crc32.*//");
  REFUSES("m/graph.txt: the graph does not match its checksum", copy, "s/value=2]/value=1]/");
  REFUSES("m/graph.txt: the graph does not match its checksum", copy, "s/e-05/e-02/");
  OUTPUT(
      "ending=$(" RUN_ONCE
      "2>&1 | grep -o ', crc32 [0-9a-f]*' || true); sed -i \"1s/, crc32.*/$ending/\" m/graph.txt; " RUN_ONCE);
}

Test(saved_models, a_run_saves_and_exports_the_weights_that_it_trained) {
  OUTPUT(GRAPH LENET " --save initial --onnx initial.onnx;" BENCH LENET
                     " train.lr=0 --save idle --onnx idle.onnx;" BENCH LENET
                     " --save trained --onnx trained.onnx;" BENCH LENET
                     " --jit --no-profile --save replayed");
  OUTPUT("diff -r initial idle; cmp initial.onnx idle.onnx; cmp initial/graph.txt trained/graph.txt;"
         "grep -q fused::linear_relu replayed/graph.txt");
  cr_expect_eq(run("cmp initial/weights.safetensors trained/weights.safetensors").code, 1);
  cr_expect_eq(run("cmp initial/weights.safetensors replayed/weights.safetensors").code, 1);
  cr_expect_eq(run("cmp initial.onnx trained.onnx").code, 1);
  expect_holds(OUTPUT(BENCH "run trained --dtype bf16"), "wrote 1 trace");
  expect_text(REFUSES("absent/m: cannot write", BENCH LENET " --save absent/m"), "");
  REFUSES("leave out --runs", BENCH LENET " --save m --runs 2");
}

Test(saved_models, damage_is_named) {
  static const char *const CASES[][2] = {
      {"rm graph.txt", "m/graph.txt: "},
      {"rm weights.safetensors", "m/weights.safetensors: "},
      {"sed -i 's/version 1/version 3/' graph.txt", "newer format; upgrade tracebench"},
      {"sed -i 1d graph.txt", "no graph that tracebench saved"},
      {"truncate -s 0 weights.safetensors", "not a safetensors file"},
      {"truncate -s 100 weights.safetensors", "header is cut short"},
      {"truncate -s -1 weights.safetensors", "the tensor 'norm2.bias' is cut short"},
      {"truncate -s -1 weights.safetensors; echo >> weights.safetensors", "checksum"},
      {"sed -i 's/fc1.bias/fc9.bias/' weights.safetensors", "needs the weight 'fc1.bias' as Float(6)"},
      {"sed -i 's/F32/I32/' weights.safetensors", "needs the weight 'attention.in_proj.weight'"},
      {"sed -i 's/F32/F64/' weights.safetensors", "not of F32, F16, BF16 or I32"},
      {"sed -i 's/Float(6, 4)/Float(4, 6)/' graph.txt", "needs the weight 'fc1.weight' as Float(4, 6)"},
      {"sed -i 's/aten::linear(%x, /aten::linear(/' graph.txt", "the arguments do not fit aten::linear("},
      {"sed -i 's/aten::linear(%x/aten::linear(%self/' graph.txt", "the arguments do not fit aten::linear("},
      {"sed -i 's/aten::select(%[0-9]*/aten::select(%7/' graph.txt", "the arguments do not fit aten::select"},
      {"sed -i 's/aten::linear/aten::lstm/' graph.txt", "cannot run aten::lstm: the engine has no such op"},
      {"sed -i 's/%x : Float([^)]*)/%x : Tensor/' graph.txt", "one tensor of a known shape"},
      {"sed -i 's/return (.*/return (%7)/' graph.txt", "returns no tensor"},
      {"sed -i 's/return (.*/return (%x, %x)/' graph.txt", "one output"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    OUTPUT(FRESH_COPY "cd m; %s", CASES[i][0]);
    REFUSES(CASES[i][1], RUN_ONCE);
  }
}

Test(saved_models, a_graph_cut_anywhere_is_refused) {
  const char *graph = OUTPUT(FRESH_COPY "cat m/graph.txt");
  for (int length = (int)strlen(graph) - 2, step = 1; length >= 0; length -= step, step += step / 2 + 1) {
    write_file("m/graph.txt", text_of("%.*s", length, graph));
    REFUSES("m/graph.txt: ", RUN_ONCE);
  }
}

// Puts one value, op or number of the graph in the place of another.
static const char *with_one_word_swapped(const char *graph, Random *random) {
  static const char *const MARKS[] = {" %", "(%", "::", "value="};
  const char *mark = MARKS[random_below(random, COUNT_OF(MARKS))];
  Slice words[2];
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    const char *found = strstr(graph + random_below(random, strlen(graph)), mark);
    words[i].begin = (found ? found : strstr(graph, mark)) + strlen(mark);
    words[i].end = words[i].begin + strcspn(words[i].begin, " ,()]");
  }
  return text_of("%.*s%.*s%s", (int)(words[0].begin - graph), graph, (int)slice_length(words[1]),
                 words[1].begin, words[0].end);
}

Test(saved_models, an_altered_graph_runs_or_is_refused) {
  enum { ROUNDS = 120 };
  const char *graph = OUTPUT(FRESH_COPY "cat m/graph.txt");
  Random random = {1};
  int refusals = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const char *altered = with_one_word_swapped(graph, &random);
    write_file("m/graph.txt", altered);
    Result result = run(RUN_ONCE "%s", round % 2 ? "--jit profile.n_batches=3" : "");
    cr_assert(result.code == 0 || (result.code == 2 && starts_with(result.err, "tracebench: error: ")),
              "%s\n%s", altered, result.err);
    refusals += result.code == 2;
  }
  cr_expect(refusals > ROUNDS / 4 && refusals < ROUNDS);
}
