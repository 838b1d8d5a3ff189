#include "workloads/workload.h"

#include "workloads/engine/autograd.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/tracer.h"

const Workload *const WORKLOADS[] = {&SIMPLENET, &TRANSFORMER, &LENET};
const size_t WORKLOAD_COUNT = COUNT_OF(WORKLOADS);

const Workload *workload_named(const char *name) {
  for (size_t i = 0; i < WORKLOAD_COUNT; i++)
    if (strcasecmp(name, WORKLOADS[i]->name) == 0)
      return WORKLOADS[i];
  return NULL;
}

Settings workload_settings(const Workload *workload, bool is_on_gpu) {
  Settings settings = settings_new(workload->defaults);
  settings_add_defaults(&settings, "profile.shapes=true profile.memory=true profile.stacks=true");
  if (is_on_gpu && workload->gpu_defaults)
    settings_add_defaults(&settings, workload->gpu_defaults);
  return settings;
}

bool job_open(Job *job, const Workload *workload, Engine *engine, const Settings *settings, FILE *log,
              Error *error) {
  *job = (Job){.workload = workload,
               .engine = engine,
               .settings = settings,
               .log = log,
               .step_count = setting_integer(settings, workload->steps_key)};
  size_t mark = temporaries_begin(engine);
  bool is_built = workload->build(job, error);
  tensor_retain(job->input);
  tensor_retain(job->target);
  temporaries_end(engine, mark, NULL, 0);
  return is_built;
}

void job_close(Job *job) {
  if (job->engine)
    autograd_discard(job->engine);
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
  AUTOCAST(job->engine, job->autocasts);
  if (!job->traced.graph.body)
    trace_module(&job->traced, job->model, job->input, NULL);
  graph_optimize(&job->traced.graph);
  interpreter_free(job->interpreter);
  job->interpreter = interpreter_new(&job->traced, job->engine, job->model);
  job->replays = true;
}

Tensor *job_call_model(const TraceprofSite *site, Job *job, Tensor *x) {
  AUTOCAST(job->engine, job->autocasts);
  if (!job->interpreter)
    return module_call(site, job->model, x);
  TraceprofSpan line = traceprof_begin_line(site);
  Tensor *y = interpreter_call(job->interpreter, x);
  traceprof_end_line(&line);
  return y;
}

Optimizer *job_new_optimizer(const Job *job) {
  float rate = (float)setting_number(job->settings, "train.lr");
  return strcmp(setting_text(job->settings, "train.optimizer"), "sgd") == 0 ? sgd_new(job->model, rate)
                                                                            : adam_new(job->model, rate);
}

static Tensor *run_step(void *job) {
  return ((Job *)job)->workload->step(job);
}

// The first step fills caches that a replay relies on, so the second is the one recorded.
Tensor *job_step(Job *job) {
  const Workload *workload = job->workload;
  size_t mark = temporaries_begin(job->engine);
  if (workload->before_step)
    workload->before_step(job);
  Tensor *result;
  if (job->replay)
    result = replay_run(job->replay);
  else if (job->replays && job->step > 0)
    job->replay = replay_record(job->engine, run_step, job, &result);
  else
    result = run_step(job);
  if (workload->after_step)
    workload->after_step(job, result);
  job->step++;
  temporaries_end(job->engine, mark, &result, 1);
  return result;
}
