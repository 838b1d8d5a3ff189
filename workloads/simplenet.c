// A small network of three layers, trained on random data.
#include "workloads/engine/autograd.h"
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
  job->optimizer = job_new_optimizer(job);
  return true;
}

static Tensor *train_epoch(Job *job) {
  RECORD_FUNCTION(job->engine, "training_epoch");
  optimizer_zero_grad(job->optimizer);
  Tensor *loss = mse_loss(run_model(job, job->input), job->target);
  backward(loss);
  optimizer_step(job->optimizer);
  return loss;
}

static void print_loss(Job *job, Tensor *loss) {
  if (job->log)
    fprintf(job->log, "epoch %jd/%jd: loss %.4f\n", (intmax_t)job->step + 1, (intmax_t)job->step_count,
            tensor_item(loss));
}

static void infer(Job *job) {
  RECORD_FUNCTION(job->engine, "inference");
  NO_GRAD(job->engine);
  module_set_training(job->model, false);
  Tensor *predictions = run_model(job, tensor_normal(job->engine, SHAPE(100, 10)));
  if (job->log)
    fprintf(job->log, "inference: predictions of shape %s\n", shape_text(predictions->shape));
}

const Workload SIMPLENET = {"simplenet",
                            "train a 10-50-20-1 network, then run inference",
                            .defaults =
                                "train.batch_size=1000 train.epochs=10 train.lr=0.01 train.optimizer=adam "
                                "profile.wait=0 profile.warmup=0 profile.active=0 profile.repeat=1",
                            .steps_key = "train.epochs",
                            .build = build,
                            .step = train_epoch,
                            .after_step = print_loss,
                            .finish = infer};
