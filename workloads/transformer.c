// One encoder layer, before and after optimization.
#include "workloads/workload.h"

typedef struct {
  Module module;
  Module *attention, *norm1, *fc1, *fc2, *norm2;
} EncoderLayer;

static const double DROPOUT = 0.1;

static Tensor *forward(Module *module, Tensor *x) {
  const EncoderLayer *self = (EncoderLayer *)module;
  Tensor *branch;
  {
    RECORD_FUNCTION(module->engine, "Self-Attention");
    branch = apply(self->attention, x);
  }
  {
    RECORD_FUNCTION(module->engine, "Add & Norm 1");
    x = apply(self->norm1, add(x, dropout(branch, DROPOUT, module->is_training)));
  }
  {
    RECORD_FUNCTION(module->engine, "MLP");
    branch = apply(self->fc2, dropout(relu(apply(self->fc1, x)), DROPOUT, module->is_training));
  }
  RECORD_FUNCTION(module->engine, "Add & Norm 2");
  return apply(self->norm2, add(x, dropout(branch, DROPOUT, module->is_training)));
}

static bool build(Job *job, Error *error) {
  (void)error;
  const Settings *settings = job->settings;
  int64_t width = setting_integer(settings, "net.width"), hidden = setting_integer(settings, "net.hidden");
  bool is_optimized = setting_is(settings, "net.variant", "after");

  EncoderLayer *layer = module_new(job->engine, NULL, NULL, "EncoderLayer", sizeof *layer, forward);
  job->model = &layer->module;
  layer->attention =
      attention_layer(job->model, "attention", width, setting_integer(settings, "net.heads"), is_optimized);
  layer->norm1 = layer_norm_layer(job->model, "norm1", width);
  layer->fc1 = linear_layer(job->model, "fc1", width, hidden);
  layer->fc2 = linear_layer(job->model, "fc2", hidden, width);
  layer->norm2 = layer_norm_layer(job->model, "norm2", width);

  Tensor *tokens = tensor_normal(job->engine, SHAPE(setting_integer(settings, "train.batch_size"),
                                                    setting_integer(settings, "net.seq_length"), width));
  job->input = to_dtype(tokens, job->dtype);
  if (job->mode == MODE_TRAIN)
    job->target = tensor_normal(job->engine, tokens->shape);
  return true;
}

const Workload TRANSFORMER = {
    "transformer",
    "run an encoder layer; --variant before or after optimization",
    .defaults =
        "net.variant=after train.batch_size=4 net.seq_length=512 net.width=512 net.heads=8 net.hidden=2048 "
        "train.mode=infer train.lr=0.001 train.optimizer=adam "
        "profile.wait=1 profile.warmup=1 profile.active=3 profile.repeat=2 profile.n_batches=10",
    .gpu_defaults = "train.batch_size=32 net.seq_length=2048",
    .steps_key = "profile.n_batches",
    .build = build};
