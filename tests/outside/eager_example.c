// Takes the arguments of `tracebench graph`, and writes a safetensors file to standard output: an input of
// the model, and what the model makes of it in eval mode without any graph.
#include "bench/setup.h"
#include "workloads/engine/jit/safetensors.h"

static void write_example(Job *job) {
  NO_GRAD(job->engine);
  module_set_training(job->model, false);
  job->dtype = FLOAT32;
  tensor_assign(&job->input, to_dtype(job->input, FLOAT32));
  Weights tensors = {0};
  weights_add(&tensors, "input", job->input);
  weights_add(&tensors, "output", run_model(job, job->input));
  Buffer file = {0};
  safetensors_encode(&tensors, &file);
  fwrite(file.items, 1, file.count, stdout);
  vec_free(&file);
  weights_free(&tensors);
}

int main(int argc, char **argv) {
  BenchOptions options;
  Setup setup = {0};
  Job job = {0};
  Error error = {"name a workload"};
  bool succeeded = bench_options_parse(&options, argc, argv, &error) && options.subject &&
                   setup_open(&setup, &options, NULL, true, &error) &&
                   job_open(&job, setup.workload, setup.engine, &setup.settings, NULL, &error);
  if (succeeded)
    write_example(&job);
  else
    fprintf(stderr, "%s\n", error.message);
  job_close(&job);
  setup_close(&setup);
  bench_options_free(&options);
  return !succeeded;
}
