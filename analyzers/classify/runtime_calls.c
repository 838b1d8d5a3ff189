#include "analyzers/classify/runtime_calls.h"

#include "base/text.h"

bool call_is_launch(const char *name) {
  return strstr(name, "LaunchKernel") || strstr(name, "GraphLaunch") ||
         strstr(name, "LaunchCooperativeKernel");
}

bool call_is_sync(const char *name) {
  bool is_copy =
      starts_with(name, "cudaMemcpy") || starts_with(name, "cuMemcpy") || starts_with(name, "hipMemcpy");
  return strstr(name, "Synchronize") || (is_copy && !strstr(name, "Async"));
}
