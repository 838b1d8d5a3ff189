// tracebench graph: traces a workload's model in eval mode.
#include "bench/export.h"
#include "bench/setup.h"
#include "bench/show.h"
#include "workloads/engine/jit/optimize.h"

static bool trace_and_show(Job *job, const BenchOptions *options, Error *error) {
  Notes warnings = {0};
  export_trace(&job->traced, job, &warnings);
  show_warnings(&warnings);
  if (options->is_optimized)
    graph_optimize(&job->traced.graph);
  if (options->prints_modules) {
    Buffer text = {0};
    module_print(job->model, &text);
    fputs(buffer_text(&text), stdout);
    vec_free(&text);
  }
  if (options->prints_code || options->prints_schemas ||
      !(options->prints_modules || options->save_folder || options->onnx_path))
    show_graph_text(&job->traced.graph, "forward", options);
  return export_model(job, options, options->is_optimized, error);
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
