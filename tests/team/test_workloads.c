// Sizes are large enough for the kernels to share their work.
#include "tests/support/shell.h"

#include <math.h>

static double last_loss(const char *workload, int threads) {
  return strtod(OUTPUT("tracebench %s --device cpu --threads %d | grep ': loss' | tail -n 1 | sed 's/.* //'",
                       workload, threads),
                NULL);
}

Test(threaded_workloads, several_threads_train_as_one_does) {
  static const char *const WORKLOADS[] = {"simplenet train.batch_size=8000 train.epochs=3",
                                          "lenet train.batch_size=32 profile.n_batches=5 --jit"};
  for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++) {
    double alone = last_loss(WORKLOADS[i], 1), shared = last_loss(WORKLOADS[i], 3);
    cr_expect(alone > 0 && fabs(shared - alone) < 1e-3, "%s: %f, not %f", WORKLOADS[i], shared, alone);
  }
}

Test(threaded_workloads, several_threads_run_each_transformer) {
  static const char *const OPTIONS[] = {"--variant before --mode train", "--mode train",
                                        "--dtype bf16 --jit"};
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    expect_holds(
        OUTPUT("tracebench transformer %s --device cpu --threads 3 train.batch_size=2 net.seq_length=256 "
               "net.width=64 net.heads=2 net.hidden=512 profile.n_batches=3",
               OPTIONS[i]),
        "wrote 1 trace");
}
