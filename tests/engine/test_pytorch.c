// Outputs, gradients and ten steps of loss against PyTorch's, which make_fixtures.py recorded.
#include "tests/engine/fixture.h"
#include "workloads/engine/jit/safetensors.h"

static const double TOLERANCE = 1e-4;

static Weights read_fixture(const Job *job) {
  FILE *file = fopen(text_of(SOURCE_DIR "/tests/data/pytorch/%s.safetensors", job->workload->name), "rbe");
  cr_assert_not_null(file);
  static char bytes[1 << 20];
  size_t length = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  Weights fixture = {0};
  Error error;
  cr_assert(safetensors_decode((Slice){bytes, bytes + length}, job->engine, &fixture, &error), "%s",
            error.message);
  return fixture;
}

static Tensor *loss_of(Tensor *output, Tensor *target) {
  return target->dtype == INT32 ? cross_entropy(output, target) : mse_loss(output, target);
}

static Weights take_weights(Job *job, const Weights *fixture) {
  Weights weights = module_weights(job->model);
  vec_each (weight, &weights.list)
    tensor_write(weight->tensor, keep(tensor_floats(weights_find(fixture, weight->name))));
  return weights;
}

static void expect_like_pytorch(const Workload *workload, const char *settings) {
  for (int uses_jit = 0; uses_jit < 2; uses_jit++) {
    Job *job = open_test_job(workload, settings);
    Weights fixture = read_fixture(job), weights = take_weights(job, &fixture);
    tensor_assign(&job->input, weights_find(&fixture, "input"));
    tensor_assign(&job->target, weights_find(&fixture, "target"));
    optimizer_free(job->optimizer);
    job->optimizer = adam_new(job->model, 0.003F);
    if (uses_jit)
      job_compile(job);

    Tensor *output = run_model(job, job->input);
    expect_close(output, weights_find(&fixture, "output"), TOLERANCE, "the output");
    backward(loss_of(output, job->target));
    vec_each (weight, &weights.list)
      expect_close(weight->tensor->grad, weights_find(&fixture, text_of("%s.grad", weight->name)), TOLERANCE,
                   weight->name);

    static const Workload ON_ONE_BATCH = {0};
    job->mode = MODE_TRAIN;
    job->workload = &ON_ONE_BATCH;
    for (int step = 0; step < 10; step++)
      expect_close(job_step(job), select_at(weights_find(&fixture, "losses"), 0, step), TOLERANCE,
                   text_of("loss %d", step));
    weights_free(&fixture);
    weights_free(&weights);
    close_test_job(job);
  }
}

Test(pytorch, simplenet) {
  expect_like_pytorch(&SIMPLENET, "train.batch_size=37");
}

Test(pytorch, lenet) {
  expect_like_pytorch(&LENET, "data.size=20 data.channels=2 net.dropout_in=0");
}

#define SMALL_LAYER "net.width=32 net.heads=2 net.hidden=48 net.seq_length=11"

Test(pytorch, transformer_before) {
  expect_like_pytorch(&TRANSFORMER, SMALL_LAYER " net.variant=before");
}

Test(pytorch, transformer_after) {
  expect_like_pytorch(&TRANSFORMER, SMALL_LAYER " net.variant=after net.dtype=fp32");
}

// Ours may miss the exact output by little more than PyTorch's own does under bf16 autocast.
Test(pytorch, transformer_in_bfloat16) {
  for (int uses_jit = 0; uses_jit < 2; uses_jit++) {
    Job *job = open_test_job(&TRANSFORMER, SMALL_LAYER " net.dtype=bf16");
    Weights fixture = read_fixture(job), weights = take_weights(job, &fixture);
    tensor_assign(&job->input, to_dtype(weights_find(&fixture, "input"), BFLOAT16));
    if (uses_jit)
      job_compile(job);
    Tensor *exact = weights_find(&fixture, "output"), *output = job_step(job);
    cr_expect_eq(output->dtype, BFLOAT16);
    cr_expect_leq(tensor_item(mse_loss(output, exact)),
                  1.25 * tensor_item(mse_loss(weights_find(&fixture, "output.bf16"), exact)));
    expect_close(output, weights_find(&fixture, "output.bf16"), 0x1p-6, "the output");
    weights_free(&fixture);
    weights_free(&weights);
    close_test_job(job);
  }
}

Test(optimizer, sgd_steps_against_the_gradient) {
  Job *job = open_test_job(&SIMPLENET, "train.optimizer=sgd train.lr=0.5 train.batch_size=9");
  Weights weights = module_weights(job->model);
  Tensor *weight = weights_find(&weights, "fc1.weight");
  Tensor *before = tensor_from_host(job->engine, FLOAT32, weight->shape, keep(tensor_floats(weight)));
  job_step(job);
  expect_close(sub(before, weight), scale(weight->grad, 0.5), TOLERANCE, "the change");
  weights_free(&weights);
  close_test_job(job);
}
