#include "analyzers/findings/platform.h"

#include "model/results.h"

double calls_of_rows(const Diagnosis *diagnosis, Kind kind, const char *words) {
  const Table *timings = &diagnosis->parts[PART_TIMINGS];
  double calls = 0;
  for (size_t i = 0; i < timings->row_count; i++) {
    const Cell *row = table_row(timings, i);
    if (row[TIMINGS_KIND].text == KIND_NAMES[kind] && (!words || contains_any(row[TIMINGS_NAME].text, words)))
      calls += (double)max_i64(row[TIMINGS_FIRST_FIGURE + FIGURE_CALLS].number, 0) / COUNT_UNIT;
  }
  return calls;
}

bool has_span(const Diagnosis *diagnosis, const char *words) {
  return calls_of_rows(diagnosis, KIND_OP, words) + calls_of_rows(diagnosis, KIND_ANNOTATION, words) > 0;
}

int64_t figure_of_name(const Diagnosis *diagnosis, const char *name, Figure figure) {
  const Table *timings = &diagnosis->parts[PART_TIMINGS];
  int64_t sum = 0;
  for (size_t i = 0; i < timings->row_count; i++)
    if (compare_text(table_row(timings, i)[TIMINGS_NAME].text, name) == 0)
      add_to(&sum, or_zero(table_row(timings, i)[TIMINGS_FIRST_FIGURE + figure].number));
  return sum;
}

static Runtime runtime_of(const Diagnosis *diagnosis) {
  if (calls_of_rows(diagnosis, KIND_RUNTIME, "hip") > 0)
    return RUNTIME_HIP;
  return calls_of_rows(diagnosis, KIND_RUNTIME, "cuda|cuLaunch|cuGraph|cuMem") > 0 ? RUNTIME_CUDA
                                                                                   : RUNTIME_OTHER;
}

// PyTorch on a TPU has XLA's names beside its own, and JAX has some of TensorFlow's. Other profilers' steps
// get PyTorch's name too, so that is the weakest sign.
static Framework framework_of(const Diagnosis *diagnosis) {
  if (has_span(diagnosis, "aten::|autograd::|Torch-Compiled") ||
      calls_of_rows(diagnosis, KIND_KERNEL, "at::native::") > 0)
    return FRAMEWORK_PYTORCH;
  if (has_span(diagnosis, "PjitFunction|jit_|jax"))
    return FRAMEWORK_JAX;
  if (has_span(diagnosis, "ExecutorState::|EagerExecute|EagerKernelExecute|SessionRun|IteratorGetNext") ||
      calls_of_rows(diagnosis, KIND_KERNEL, "tensorflow::") > 0)
    return FRAMEWORK_TENSORFLOW;
  return has_span(diagnosis, "ProfilerStep|DataLoader") && !has_span(diagnosis, "PjRt|Xla")
             ? FRAMEWORK_PYTORCH
             : FRAMEWORK_OTHER;
}

Platform platform_of(const Diagnosis *diagnosis, const Summary *summary) {
  Platform platform = {framework_of(diagnosis), runtime_of(diagnosis), "device",
                       has_span(diagnosis, "vllm::|sglang|sgl_kernel::")};
  vec_each (facts, &summary->traces)
    platform.is_server |= facts->step_rule == STEPS_OF_SERVER;
  // Ascend's work is in lanes of its own, which are not read as a device's.
  bool has_other_runtime =
      platform.runtime == RUNTIME_OTHER &&
      calls_of_rows(diagnosis, KIND_RUNTIME, NULL) + calls_of_rows(diagnosis, KIND_OTHER, "AscendCL") > 0;
  if (platform.framework == FRAMEWORK_PYTORCH && has_other_runtime)
    platform.framework = FRAMEWORK_OTHER;
  if (platform.runtime != RUNTIME_OTHER || platform.framework == FRAMEWORK_PYTORCH ||
      calls_of_rows(diagnosis, KIND_RUNTIME, "MemcpyH2D|MemcpyD2H") > 0)
    platform.device = "GPU";
  return platform;
}

const char *wording_for(const Platform *platform, Wordings wordings) {
  const char *const own[] = {[FRAMEWORK_OTHER] = NULL,
                             [FRAMEWORK_PYTORCH] = wordings.pytorch,
                             [FRAMEWORK_JAX] = wordings.jax,
                             [FRAMEWORK_TENSORFLOW] = wordings.tensorflow};
  return own[platform->framework] ? own[platform->framework] : wordings.any;
}
