#include "workloads/job.h"

#include "workloads/engine/autograd.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/tracer.h"
#include "workloads/engine/tape.h"

Settings workload_settings(const Workload *workload, bool is_on_gpu) {
  Settings settings = settings_new(workload->defaults);
  settings_add_defaults(&settings,
                        "net.dtype=auto profile.shapes=true profile.memory=true profile.stacks=true");
  if (is_on_gpu && workload->gpu_defaults)
    settings_add_defaults(&settings, workload->gpu_defaults);
  return settings;
}

Dtype workload_dtype(const Settings *settings, const Backend *backend) {
  for (Dtype dtype = 0; dtype < DTYPE_COUNT; dtype++)
    if (setting_is(settings, "net.dtype", dtype_name(dtype)))
      return dtype;
  return setting_is(settings, "net.variant", "after") ? backend->narrow_dtype : FLOAT32;
}

static void set_mode(Job *job) {
  if (job->model)
    module_set_training(job->model, job->mode != MODE_INFER);
}

static Optimizer *new_optimizer(const Job *job) {
  float rate = (float)setting_number(job->settings, "train.lr");
  return setting_is(job->settings, "train.optimizer", "sgd") ? sgd_new(job->model, rate)
                                                             : adam_new(job->model, rate);
}

bool job_open(Job *job, const Workload *workload, Engine *engine, const Settings *settings, FILE *log,
              Error *error) {
  *job = (Job){.workload = workload,
               .engine = engine,
               .settings = settings,
               .log = log,
               .step_count = setting_integer(settings, workload->steps_key),
               .mode = setting_is(settings, "train.mode", "train")     ? MODE_TRAIN
                       : setting_is(settings, "train.mode", "forward") ? MODE_FORWARD
                                                                       : MODE_INFER,
               .dtype = workload_dtype(settings, engine->backend)};
  size_t mark = temporaries_begin(engine);
  bool is_built = workload->build(job, error);
  set_mode(job);
  if (is_built && job->mode == MODE_TRAIN)
    job->optimizer = new_optimizer(job);
  tensor_retain(job->input);
  tensor_retain(job->target);
  temporaries_end(engine, mark, NULL, 0);
  return is_built;
}

void job_close(Job *job) {
  if (job->engine)
    tape_clear(job->engine);
  replay_free(job->replay);
  interpreter_free(job->interpreter);
  traced_model_free(&job->traced);
  optimizer_free(job->optimizer);
  module_free(job->model);
  tensor_release(job->input);
  tensor_release(job->target);
  images_free(&job->images);
}

void job_compile(Job *job) {
  AUTOCAST(job->engine, job->dtype);
  if (!job->traced.graph.body)
    trace_module(&job->traced, job->model, job->input, NULL);
  graph_optimize(&job->traced.graph);
  interpreter_free(job->interpreter);
  job->interpreter = interpreter_new(&job->traced, job->engine, job->model);
  job->replays = job->engine->fuses_backward = true;
}

Tensor *job_call_model(const TraceprofSite *site, Job *job, Tensor *x) {
  AUTOCAST(job->engine, job->dtype);
  if (!job->interpreter)
    return module_call(site, job->model, x);
  TraceprofSpan line = traceprof_begin_line(site);
  Tensor *y = interpreter_call(job->interpreter, x);
  traceprof_end_line(&line);
  return y;
}

// The part of a step that --jit replays. It reads only the job's tensors, and returns the loss or the output.
static Tensor *run_pass(void *context) {
  Job *job = context;
  Engine *engine = job->engine;
  if (job->mode != MODE_TRAIN) {
    WITH_MODES(engine, job->mode == MODE_FORWARD, FLOAT32);
    Tensor *output = run_model(job, job->input);
    tape_clear(engine);
    return output;
  }
  optimizer_zero_grad(job->optimizer);
  Tensor *output = run_model(job, job->input);
  Tensor *loss =
      job->target->dtype == INT32 ? cross_entropy(output, job->target) : mse_loss(output, job->target);
  backward(loss);
  if (job->is_rehearsing)
    optimizer_zero_grad(job->optimizer);
  else
    optimizer_step(job->optimizer);
  return loss;
}

void job_log_result(const Job *job, Tensor *result) {
  if (job->mode == MODE_TRAIN)
    fprintf(job->log, "loss %.4f\n", tensor_item(result));
  else
    fprintf(job->log, "output of shape %s\n", shape_text(result->shape));
}

void job_rehearse(Job *job) {
  FILE *log = job->log;
  RandomState random = random_save(job->engine);
  size_t mark = temporaries_begin(job->engine);
  job->log = NULL;
  job->is_rehearsing = true;
  run_pass(job);
  if (job->workload->finish)
    job->workload->finish(job);
  job->is_rehearsing = false;
  job->log = log;
  temporaries_end(job->engine, mark, NULL, 0);
  random_restore(job->engine, random);
  set_mode(job);
  job->engine->backend->synchronize(job->engine->backend);
}

// The first step fills caches that a replay relies on, so the second is the one recorded.
Tensor *job_step(Job *job) {
  const Workload *workload = job->workload;
  size_t mark = temporaries_begin(job->engine);
  if (workload->before_step)
    workload->before_step(job);
  Scope scope = job->step_label ? scope_begin(job->engine, job->step_label) : (Scope){0};
  Tensor *result;
  if (job->replay)
    result = replay_run(job->replay);
  else if (job->replays && job->step > 0)
    job->replay = replay_record(job->engine, run_pass, job, &result);
  else
    result = run_pass(job);
  if (job->step_label)
    scope_end(&scope);
  if (workload->after_step)
    workload->after_step(job, result);
  job->step++;
  temporaries_end(job->engine, mark, &result, 1);
  return result;
}

void job_advance(Job *job) {
  size_t mark = temporaries_begin(job->engine);
  job_step(job);
  temporaries_end(job->engine, mark, NULL, 0);
}
