// A small network of three layers, trained on random data.
#include "workloads/workload.h"

typedef struct {
  Module module;
  Module *fc1, *fc2, *fc3;
} SimpleNet;

static Tensor *forward(Module *module, Tensor *x) {
  const SimpleNet *self = (SimpleNet *)module;
  x = relu(apply(self->fc1, x));
  x = relu(apply(self->fc2, x));
  return apply(self->fc3, x);
}

static bool build(Job *job, Error *error) {
  (void)error;
  SimpleNet *net = module_new(job->engine, NULL, NULL, "SimpleNet", sizeof *net, forward);
  job->model = &net->module;
  net->fc1 = linear_layer(job->model, "fc1", 10, 50);
  net->fc2 = linear_layer(job->model, "fc2", 50, 20);
  net->fc3 = linear_layer(job->model, "fc3", 20, 1);

  int64_t samples = setting_integer(job->settings, "train.batch_size");
  job->input = tensor_normal(job->engine, SHAPE(samples, 10));
  job->target = tensor_normal(job->engine, SHAPE(samples, 1));
  job->step_label = job->mode == MODE_TRAIN ? "training_epoch" : "forward_epoch";
  return true;
}

static void show_epoch(Job *job, Tensor *result) {
  if (!job->log)
    return;
  fprintf(job->log, "epoch %jd/%jd: ", (intmax_t)job->step + 1, (intmax_t)job->step_count);
  job_log_result(job, result);
}

static void infer(Job *job) {
  RECORD_FUNCTION(job->engine, "inference");
  NO_GRAD(job->engine);
  module_set_training(job->model, false);
  Tensor *predictions = run_model(job, tensor_normal(job->engine, SHAPE(100, 10)));
  if (job->log)
    fprintf(job->log, "inference: predictions of shape %s\n", shape_text(predictions->shape));
}

const Workload SIMPLENET = {
    "simplenet",
    "train a 10-50-20-1 network, then run inference",
    .defaults = "train.batch_size=1000 train.epochs=10 train.lr=0.01 train.optimizer=adam train.mode=train "
                "profile.wait=0 profile.warmup=0 profile.active=0 profile.repeat=1",
    .steps_key = "train.epochs",
    .build = build,
    .after_step = show_epoch,
    .finish = infer};
