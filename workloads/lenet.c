// LeNet-5, trained on fake images or on a data set such as MNIST.
#include "workloads/workload.h"

#include <unistd.h>

enum { CLASSES = 10, KERNEL = 5 };

typedef struct {
  Module module;
  Module *conv1, *conv2, *fc1, *fc2, *fc3;
  double dropout_in;
} LeNet;

static Tensor *forward(Module *module, Tensor *x) {
  const LeNet *self = (LeNet *)module;
  x = dropout(x, self->dropout_in, module->is_training);
  x = max_pool2d(relu(apply(self->conv1, x)), 2);
  x = max_pool2d(relu(apply(self->conv2, x)), 2);
  x = relu(apply(self->fc1, flatten(x, 1)));
  x = relu(apply(self->fc2, x));
  return apply(self->fc3, x);
}

static bool build(Job *job, Error *error) {
  const Settings *settings = job->settings;
  int64_t size = setting_integer(settings, "data.size"),
          channels = setting_integer(settings, "data.channels");
  int64_t pooled = ((size - KERNEL + 1) / 2 - KERNEL + 1) / 2;

  LeNet *net = module_new(job->engine, NULL, NULL, "LeNet", sizeof *net, forward);
  job->model = &net->module;
  net->dropout_in = setting_number(settings, "net.dropout_in");
  net->conv1 = conv2d_layer(job->model, "conv1", channels, 6, KERNEL);
  net->conv2 = conv2d_layer(job->model, "conv2", 6, 16, KERNEL);
  net->fc1 = linear_layer(job->model, "fc1", 16 * pooled * pooled, 120);
  net->fc2 = linear_layer(job->model, "fc2", 120, 84);
  net->fc3 = linear_layer(job->model, "fc3", 84, CLASSES);

  job->input = tensor_new(job->engine, FLOAT32,
                          SHAPE(setting_integer(settings, "train.batch_size"), channels, size, size));
  job->target = tensor_new(job->engine, INT32, SHAPE(size_of(job->input, 0)));
  if (setting_is(settings, "data.mode", "fake"))
    images_make_up(&job->images, job->engine, job->input->shape, CLASSES);
  else if (!images_read_idx(&job->images, setting_text(settings, "data.path"), job->input->shape, CLASSES,
                            error))
    return false;
  images_load_batch(&job->images, 0, job->input, job->target);
  return true;
}

static void load_batch(Job *job) {
  RECORD_FUNCTION(job->engine, "load batch");
  images_load_batch(&job->images, job->step, job->input, job->target);
}

// Reading the loss waits for the device, so only the first and the last are shown.
static void show_progress(Job *job, Tensor *result) {
  static const char BAR[] = "##############################";
  enum { CELLS = sizeof BAR - 1 };
  int64_t done = job->step + 1, cells = CELLS * done / job->step_count;
  if (!job->log)
    return;
  bool is_terminal = isatty(fileno(job->log));
  if (done == 1 || done == job->step_count) {
    fprintf(job->log, "%sbatch %jd/%jd: ", is_terminal ? "\r\x1B[K" : "", (intmax_t)done,
            (intmax_t)job->step_count);
    job_log_result(job, result);
  } else if (is_terminal && cells > CELLS * job->step / job->step_count) {
    fprintf(job->log, "\r[%-*.*s] %jd/%jd", CELLS, (int)cells, BAR, (intmax_t)done,
            (intmax_t)job->step_count);
  }
  fflush(job->log);
}

const Workload LENET = {
    "lenet",
    "train LeNet on fake images or an IDX data set",
    .defaults = "train.batch_size=64 train.lr=0.001 train.optimizer=adam train.mode=train net.dropout_in=0.1 "
                "data.mode=fake data.path= data.channels=1 data.size=32 profile.wait=2 "
                "profile.warmup=2 profile.active=0 profile.repeat=1 profile.n_batches=20",
    .steps_key = "profile.n_batches",
    .build = build,
    .before_step = load_batch,
    .after_step = show_progress};
