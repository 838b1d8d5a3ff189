#include "bench/export.h"

#include "bench/saved_model.h"
#include "workloads/engine/jit/onnx.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/simplify.h"
#include "workloads/engine/jit/tracer.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

static bool check_path(const char *path, Error *error) {
  if (access(path, W_OK) == 0)
    return true;
  char *copy = text_copy(path);
  int code = errno != ENOENT || access(dirname(copy), W_OK) != 0 ? errno : 0;
  free(copy);
  return code == 0 || fail(error, "%s: cannot write: %s", path, strerror(code));
}

// A path within the folder of traces is checked only when it is written, since the run makes that folder.
bool export_check(const BenchOptions *options, Error *error) {
  const char *paths[] = {options->save_folder, options->onnx_path};
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    if (paths[i] && !starts_with(paths[i], options->folder) && !check_path(paths[i], error))
      return false;
  return true;
}

void export_trace(TracedModel *model, Job *job, Notes *warnings) {
  module_set_training(job->model, false);
  trace_module(model, job->model, to_dtype(job->input, FLOAT32), warnings);
}

static bool save_folder(Job *job, const char *folder, bool is_optimized, Error *error) {
  TracedModel model = {0};
  export_trace(&model, job, NULL);
  if (is_optimized)
    graph_optimize(&model.graph);
  bool is_saved = model_save(&model, folder, error);
  traced_model_free(&model);
  return is_saved;
}

static bool save_onnx(Job *job, const char *path, Error *error) {
  TracedModel model = {0};
  Buffer bytes = {0};
  export_trace(&model, job, NULL);
  graph_fold_constants(&model.graph);
  bool is_saved = onnx_encode(&model, &bytes, error) && save_bytes(path, &bytes, error);
  vec_free(&bytes);
  traced_model_free(&model);
  return is_saved;
}

bool export_model(Job *job, const BenchOptions *options, bool is_optimized, Error *error) {
  return (!options->save_folder || save_folder(job, options->save_folder, is_optimized, error)) &&
         (!options->onnx_path || save_onnx(job, options->onnx_path, error));
}
