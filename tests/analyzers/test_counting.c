#include "tests/support/grid.h"
#include "tests/support/shell.h"

#include <glob.h>
#include <libgen.h>

static glob_t find(const char *pattern) {
  glob_t found;
  cr_assert(glob(text_of(SOURCE_DIR "/tests/data/%s", pattern), 0, NULL, &found) == 0, "nothing matches %s",
            pattern);
  return found;
}

Test(counting, real_traces_are_exact_to_the_nanosecond_and_byte) {
  // The answers for stacks list only those with device time.
  const char *with_device_time = "| awk -F, '$(NF - 2) != 0'";
  const char *answers[][3] = {{"", "timings", ""},
                              {"_steps", "steps", ""},
                              {"_gpu", "gpu", ""},
                              {"_annotations", "stacks --by annotation", with_device_time},
                              {"_modules", "stacks --by module", with_device_time}};
  for (size_t i = 0; i < COUNT_OF(answers); i++) {
    glob_t found = find(text_of("real/*/expected%s.csv", answers[i][0]));
    for (size_t file = 0; file < found.gl_pathc; file++) {
      const char *wanted = read_file(found.gl_pathv[file]);
      expect_rows(OUTPUT("tracecsv %s '%s' %s", answers[i][1], dirname(found.gl_pathv[file]), answers[i][2]),
                  wanted, NULL);
    }
    globfree(&found);
  }
}

Test(counting, clean_traces_give_no_warning) {
  expect_text(run("tracecsv -q $DATA/real/{lenet*,resnet18,streams,transformer_*}").err, "");
}

Test(counting, tiny_traces_give_their_expected_output) {
  glob_t found = find("cases/*.txt");
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *text = read_file(found.gl_pathv[i]), *name = strrchr(found.gl_pathv[i], '/') + 1,
               *wanted = strchr(text, '\n') + 1;
    expect_text(OUTPUT("cd $DATA/cases; tracecsv %.*s %.*s.json", (int)(wanted - text - 1), text,
                       (int)strcspn(name, "."), name),
                wanted);
  }
  globfree(&found);
}

Test(counting, flops_agree_with_pytorchs_for_products_and_convolutions) {
  const char *csv = OUTPUT("tracecsv $DATA/real/lenet --columns name,flops");
  expect_text(cell_of(csv, "aten::conv2d", "flops"), "228864000");
  expect_text(cell_of(csv, "aten::addmm", "flops"), "37708800");
  expect_text(cell_of(csv, "aten::convolution", "flops"), "");
  expect_text(cell_of(csv, "aten::select", "flops"), "");
}

Test(counting, roofline_counts_an_autocast_convolution_once) {
  expect_holds(OUTPUT("tracecsv roofline $DATA/real/resnet18 --columns name,dtype,calls,flops"),
               "\naten::conv2d,BFloat16,2,15105785856\n");
  expect_text(cell_of(OUTPUT("tracecsv roofline $DATA/real/transformer_after"),
                      "aten::_scaled_dot_product_cudnn_attention", "flops"),
              "824633720832");
}

Test(counting, short_names_are_short_and_stay_distinct) {
  expect_text(OUTPUT("tracecsv kernels $DATA/real/{resnet18,lenet} --columns short_name | sort -u | wc -l"),
              OUTPUT("tracecsv kernels $DATA/real/{resnet18,lenet} --columns name | sort -u | wc -l"));
  const char *csv = OUTPUT("tracecsv kernels $DATA/real/transformer_before --columns op,class,short_name");
  expect_text(cell_of(csv, "aten::bmm", "class"), "gemm");
  expect_text(cell_of(csv, "aten::_softmax", "class"), "reduction");
  expect_text(cell_of(csv, "aten::_softmax", "short_name"), "softmax_warp_forward");
}

Test(counting, per_step_leaves_out_a_step_that_waits_for_the_warm_up) {
  Grid rows = grid_of(expect_code(
      run("tracecsv $DATA/real/transformer_before --per-step --columns name,wall_us"), 0, "warm-up"));
  cr_expect(llabs(grid_sum(&rows, "wall_us") - 20071707) < 10);
}

Test(counting, commands_say_what_a_trace_lacks) {
  REFUSES("no device events", "tracecsv gpu $DATA/real/lenet_cpu*");
  REFUSES("with_stack=True", "tracecsv stacks --by module $DATA/real/lenet");
  REFUSES("profile_memory=True", "tracecsv memory $DATA/real/streams");
  REFUSES("record_shapes=True", "tracecsv roofline $DATA/edge/graph-launch.json");
  REFUSES("no annotation or module is named 'nope'", "tracecsv --within nope $DATA/real/streams");
  REFUSES("no step is in the range", "tracecsv --steps 90-99 $DATA/real/streams");
  REFUSES("'main work' (3 times)", "tracecsv steps --step-name nope $DATA/real/streams");
  REFUSES("needs a trace", "tracecsv steps $DATA/real/streams/table.txt");
}
