// tracebench graph: traces a workload's model in eval mode.
#include "bench/saved_model.h"
#include "bench/setup.h"
#include "bench/show.h"
#include "workloads/engine/jit/onnx.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/tracer.h"

static bool export_onnx(Job *job, const char *path, Error *error) {
  TracedModel model = {0};
  Buffer bytes = {0};
  trace_module(&model, job->model, job->input, NULL);
  graph_fold_constants(&model.graph);
  bool is_saved = onnx_encode(&model, &bytes, error) && save_bytes(path, &bytes, error);
  vec_free(&bytes);
  traced_model_free(&model);
  return is_saved;
}

static bool trace_and_show(Job *job, const BenchOptions *options, Error *error) {
  Notes warnings = {0};
  module_set_training(job->model, false);
  trace_module(&job->traced, job->model, job->input, &warnings);
  show_warnings(&warnings);
  if (options->is_optimized)
    graph_optimize(&job->traced.graph);
  if (options->prints_modules) {
    Buffer text = {0};
    module_print(job->model, &text);
    fputs(buffer_text(&text), stdout);
    vec_free(&text);
  }
  if (options->prints_code || !(options->prints_modules || options->save_folder || options->onnx_path))
    show_graph_text(&job->traced.graph, options->prints_code ? "forward" : NULL);
  return (!options->save_folder || model_save(&job->traced, options->save_folder, error)) &&
         (!options->onnx_path || export_onnx(job, options->onnx_path, error));
}

bool show_graph(const BenchOptions *options, Error *error) {
  Setup setup;
  Job job = {0};
  bool succeeded = setup_open(&setup, options, NULL, true, error);
  if (succeeded && options->prints_config)
    print_settings(&setup.settings);
  else if (succeeded)
    succeeded = job_open(&job, setup.workload, setup.engine, &setup.settings, NULL, error) &&
                trace_and_show(&job, options, error);
  job_close(&job);
  setup_close(&setup);
  return succeeded;
}
