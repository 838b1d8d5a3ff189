// Steps in traces that mark none.
#include "tests/support/grid.h"
#include "tests/timeline/loop.h"

#define MODEL "linear:8x16 relu linear:16x4"
#define TRAIN "fetch " MODEL " back step zero"
#define EVAL "nograd fetch " MODEL " grad"
#define LAYER "layer_norm linear:8x24 softmax linear:24x8"

Test(found_steps, an_update_ends_a_step_and_the_phases_add_up) {
  write_loop("t.json", repeated(3, TRAIN));
  Result result = run("tracecsv steps t.json --columns step,type,wall_us,data_us,forward_us,backward_us,"
                      "optimizer_us,other_us,batch_size");
  expect_text(expect_code(result, 0, "found by the optimizer's updates"),
              "step,type,wall_us,data_us,forward_us,backward_us,optimizer_us,other_us,batch_size\n"
              "1,train,890.000,90.000,310.000,290.000,190.000,10.000,32\n"
              "2,train,900.000,90.000,310.000,290.000,190.000,20.000,32\n"
              "3,train,900.000,90.000,310.000,290.000,190.000,20.000,32\n");
}

Test(found_steps, more_iterations_of_the_same_code_are_no_regression) {
  write_loop("four.json", repeated(4, TRAIN));
  write_loop("six.json", repeated(6, TRAIN));
  expect_code(run("tracecsv gate four.json six.json"), 0, "");
  expect_text(cell_of(OUTPUT("tracecsv six.json --per-step"), "aten::linear", "calls"), "2");
}

Test(found_steps, micro_batches_make_one_step) {
  write_loop("t.json", repeated(2, text_of("%s step zero", repeated(3, "fetch " MODEL " back"))));
  expect_text(OUTPUT("tracecsv steps t.json --columns step,batch_size"), "step,batch_size\n1,96\n2,96\n");
}

Test(found_steps, networks_that_are_updated_in_turn_make_one_step) {
  const char *round = "zero " MODEL " back:Critic step zero " MODEL " back:Generator step";
  expect_text(types_of(repeated(3, round)), "train train train ");
  expect_text(types_of(round), "train ");
  expect_text(types_of(repeated(3, MODEL " back step step zero zero")), "train train train ");
}

Test(found_steps, evaluation_is_set_apart_from_training) {
  expect_text(types_of(TRAIN " " TRAIN " fetch " EVAL " " EVAL " fetch " TRAIN " " EVAL),
              "train train eval eval train eval ");
  expect_holds(expect_code(run("tracecsv t.json --per-step --columns name,calls"), 0, "the train steps"),
               "\naten::ones_like,1\n");
  expect_text(cell_of(OUTPUT("tracecsv t.json --step-type eval"), "aten::linear", "calls"), "6");
  expect_text(OUTPUT("tracecsv t.json --per-step --by step-type --match linear --columns step_type,calls"),
              "step_type,calls\neval,2\ntrain,2\n");
  REFUSES("no step has a type", "tracecsv t.json --step-type decode");
  REFUSES("train, eval", "tracecsv t.json --step-type test");
}

Test(found_steps, a_second_loaders_batch_is_no_evaluation) {
  expect_text(types_of(repeated(3, "fetch " MODEL " " TRAIN)), "train train train ");
}

Test(found_steps, roll_outs_with_no_loader_are_evaluation) {
  const char *iteration = text_of("nograd %s grad %s", repeated(2, MODEL), repeated(3, MODEL " back step"));
  expect_text(types_of(repeated(2, iteration)), "eval eval train train train eval eval train train train ");
}

Test(found_steps, a_loader_or_a_backward_pass_alone_shows_the_loop) {
  expect_text(types_of(repeated(3, EVAL)), "eval eval eval ");
  expect_text(types_of(repeated(3, LAYER " back")), "train train train ");
}

Test(found_steps, passes_repeat_exactly) {
  expect_text(types_of(repeated(3, MODEL)), "eval eval eval ");
  expect_text(types_of("embed:5 " LAYER " " LAYER " embed:9 " LAYER " " LAYER), "eval eval ");
  expect_text(types_of(repeated(2, "randn " LAYER " " LAYER " " LAYER)), "eval eval ");
}

Test(found_steps, layers_are_not_taken_for_steps) {
  const char *one_pass[] = {repeated(6, LAYER),
                            repeated(6, "linear:8x8 relu"),
                            repeated(6, "linear:8x32 gelu linear:32x8"),
                            repeated(3, text_of("%s softmax linear:8x48", repeated(14, "linear:8x8"))),
                            repeated(6, "linear:8x24 softmax linear:24x8 linear:8x3"), // with unseen experts
                            text_of("embed:5 %s linear:8x500", repeated(6, LAYER))};
  for (size_t i = 0; i < COUNT_OF(one_pass); i++) {
    expect_text(types_of(one_pass[i]), "eval ");
    expect_code(run("tracecsv steps t.json"), 0, "counts as one");
  }
}

Test(found_steps, generation_is_a_prefill_and_decodes) {
  const char *request = text_of("embed:20 " LAYER " %s", repeated(2, "embed:1 " LAYER));
  expect_text(types_of(repeated(2, request)), "prefill decode decode prefill decode decode ");
  expect_text(expect_code(run("tracecsv steps t.json --steps 1-2 --columns batch_size,tokens"), 0,
                          "first token is 0.50 ms (the median prefill); decoding takes 0.50 ms a step, and "
                          "makes 4000 tokens a second"),
              "batch_size,tokens\n2,40\n2,2\n");
}

Test(found_steps, an_encoder_is_part_of_the_prefill) {
  const char *request =
      text_of("embed:20 linear:8x8 relu embed:1 linear:8x8 " LAYER " %s", repeated(2, "embed:1 " LAYER));
  expect_text(types_of(repeated(2, request)), "prefill decode decode prefill decode decode ");
}

Test(found_steps, a_warm_up_is_listed_but_not_averaged) {
  write_loop("t.json", text_of("fetch wait " MODEL " back step zero %s", repeated(3, TRAIN)));
  expect_text(OUTPUT("tracecsv steps t.json --top 2 --columns wall_us,left_out"),
              "wall_us,left_out\n5890.000,warm-up\n900.000,\n");
  expect_text(expect_code(run("tracecsv steps t.json --by type --columns type,steps,mean_us,p99_us,data_us"),
                          0, "step 1, which is warm-up"),
              "type,steps,mean_us,p99_us,data_us\ntrain,3,900.000,900.000,90.000\n");
  expect_code(run("tracecsv t.json --per-step"), 0, "is warm-up");
  expect_text(cell_of(OUTPUT("tracecsv t.json --per-step --steps 1"), "aten::relu", "calls"), "1");
}

Test(found_steps, a_step_that_the_recording_cut_is_not_averaged) {
  write_loop("t.json", text_of("linear:16x4 back step zero %s fetch " MODEL, repeated(3, TRAIN)));
  expect_text(OUTPUT("tracecsv steps t.json --columns step,left_out"),
              "step,left_out\n1,partial\n2,\n3,\n4,\n");
  expect_text(cell_of(OUTPUT("tracecsv t.json --per-step"), "aten::linear", "calls"), "2");
}

Test(found_steps, set_up_is_in_no_step) {
  write_loop("t.json", text_of("uniform_ wait %s wait copy_", repeated(3, TRAIN)));
  expect_text(OUTPUT("tracecsv t.json --by step --match 'uniform_|copy_' --columns name,step"),
              "name,step\naten::copy_,\naten::uniform_,\n");
}

Test(found_steps, ops_go_by_phase) {
  write_loop("t.json", repeated(2, "fetch " MODEL " back norm step zero"));
  const char *csv = OUTPUT("tracecsv t.json --by phase");
  expect_text(cell_of(csv, "aten::relu", "phase"), "forward");
  expect_text(cell_of(csv, "aten::ones_like", "phase"), "backward");
  expect_text(cell_of(csv, "aten::norm", "phase"), "optimizer");
  Grid forward =
      grid_of(OUTPUT("tracecsv t.json --by phase --columns phase,wall_us | grep -E '^(phase|forward)'"));
  cr_expect_eq(grid_sum(&forward, "wall_us"), 620000);
}

Test(named_steps, a_match_starts_a_whole_iteration_and_an_update_ends_one) {
  write_loop("t.json", repeated(3, "fetch " MODEL " back step"));
  const char *patterns[] = {"DataLoader", "Optimizer.step"};
  for (size_t i = 0; i < COUNT_OF(patterns); i++)
    expect_text(
        cell_of(OUTPUT("tracecsv t.json --step-name %s --per-step", patterns[i]), "aten::linear", "calls"),
        "2");
}

Test(named_steps, python_frames_match_where_no_span_does) {
  begin_trace("");
  for (int i = 0; i < 3; i++) {
    add_span("python_function", "nn.Module: Ranker_0", 1, 1000 * i + 10, 400, "");
    add_span("python_function", "nn.Module: RankerHead_0", 1, 1000 * i + 20, 100, "");
    add_span("cpu_op", "aten::topk", 1, 1000 * i + 500, 200, "");
  }
  end_trace("t.json");
  expect_text(OUTPUT("tracecsv t.json --step-name Ranker --by step --columns name,step"),
              "name,step\naten::topk,1\naten::topk,2\naten::topk,3\n");
}

Test(marked_steps, an_empty_last_step_is_not_averaged) {
  begin_trace("");
  for (int i = 0; i < 3; i++)
    add_span("user_annotation", text_of("ProfilerStep#%d", i), 1, 1000 * i + 1, i < 2 ? 1000 : 8, "");
  add_span("cpu_op", "aten::mm", 1, 10, 900, "");
  add_span("cpu_op", "aten::mm", 1, 1010, 900, "");
  end_trace("t.json");
  expect_text(
      cell_of(expect_code(run("tracecsv t.json --per-step"), 0, "no work in it"), "aten::mm", "cpu_total_us"),
      "900.000");
}

Test(server_steps, names_give_the_type_the_batch_and_the_tokens) {
  const char *names[] = {
      "execute_context_2(1024)_generation_0(0)", "execute_3_context_0(sq0sk0)_generation_3(sq3sk900)",
      "execute_context_1(512_99)_generation_2(2)", "step[EXTEND bs=4 toks=2048]", "step[DECODE bs=16]"};
  begin_trace("");
  for (int i = 0; i < 5; i++) // the last waits a second for its requests
    add_span("user_annotation", names[i], 1, 1000 * i + (i == 4 ? 1e6 : 1), 990, "");
  add_span("user_annotation", "step[DECODE bs=3]", 1, 1010, 900, "");
  end_trace("t.json");
  expect_text(
      OUTPUT("tracecsv steps t.json --columns type,batch_size,tokens,wall_us"),
      "type,batch_size,tokens,wall_us\nprefill,2,1024,1000.000\ndecode,3,3,1000.000\nmixed,3,514,1000.000\n"
      "prefill,4,2048,1000.000\ndecode,16,16,990.000\n");
}

Test(frameworks, lightning_has_its_stages_phases_and_module_names) {
  const char *csv = OUTPUT("tracecsv steps $DATA/frameworks/lightning --by type");
  expect_text(cell_of(csv, "train", "steps"), "3");
  expect_text(cell_of(csv, "eval", "steps"), "3");
  expect_text(cell_of(csv, "eval", "backward_us"), "0.000");
  // Its whole step runs inside Optimizer.step's closure.
  expect_text(OUTPUT("tracecsv $DATA/frameworks/lightning --by phase --match '^aten::(add)?mm$' --columns "
                     "name,phase,calls"),
              "name,phase,calls\naten::addmm,forward,24\naten::mm,backward,21\n");
  expect_text(
      OUTPUT(
          "tracecsv $DATA/frameworks/lightning --by module --match '^aten::addmm$' --columns module | sort"),
      "module\nnet.0\nnet.2\nnet.4\nnet.6\n");
}

Test(frameworks, two_requests_to_generate_have_a_step_for_each_token) {
  expect_text(OUTPUT("tracecsv steps $DATA/frameworks/generate.json.gz --columns type | uniq -c | xargs"),
              "1 type 1 prefill 4 decode 1 prefill 4 decode\n");
}

Test(found_steps, a_trace_with_no_loop_is_not_averaged_with_steps) {
  write_loop("loop.json", repeated(9, EVAL));
  write_loop("once.json", "nograd " MODEL " " LAYER);
  expect_text(cell_of(expect_code(run("tracecsv loop.json once.json --per-step"), 0, "not averaged"),
                      "aten::linear", "calls"),
              "2");
}
