// What NVIDIA's real libraries can tell us without a GPU.
#include "tests/support/shell.h"
#include "workloads/engine/cuda/fused_attention.h"
#include "workloads/engine/cuda/library.h"
#include "workloads/engine/cuda/products.h"

Test(libraries, the_program_links_none_of_them) {
  const char *needed = OUTPUT("ldd \"$(command -v tracebench)\"");
  expect_holds(needed, "libc.so");
  cr_expect_null(strstr(needed, "libcu"), "%s", needed);
}

Test(libraries, without_a_gpu_auto_takes_the_cpu_and_cuda_is_refused) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  expect_holds(OUTPUT("tracebench simplenet --no-profile 2>&1"), "cpu (");
  REFUSES("no usable GPU", "tracebench simplenet --no-profile --device cuda");
}

Test(libraries, one_that_is_missing_or_old_is_named) {
  Error error;
  void *function;
  cr_expect_not(library_load("libabsent.so.1", NULL, 0, &error));
  expect_holds(error.message, "libabsent.so.1: cannot open");
  cr_expect_not(library_load("libc.so.6", &(Symbol){"novelty", &function}, 1, &error));
  expect_text(error.message, "libc.so.6 is too old: it has no novelty");
}

Test(libraries, cublaslt_has_all_that_we_call) {
  Error error;
  cr_expect(products_load(&error), "%s", error.message);
}

Test(libraries, cudnn_takes_the_transformers_attention) {
  enum { LENGTH = 2048, WIDTH = 512, FEATURES = 64 };
  Heads packed = {NULL, LENGTH * 3 * WIDTH, FEATURES, 3 * WIDTH};
  AttentionJob job = {FLOAT16,          32,
                      WIDTH / FEATURES, LENGTH,
                      LENGTH,           FEATURES,
                      .query = packed,  .key = packed,
                      .value = packed,  .out = {NULL, LENGTH * WIDTH, FEATURES, WIDTH}};
  Error error;
  cr_expect(fused_attention_is_valid(&job, &error), "%s", error.message);
}
