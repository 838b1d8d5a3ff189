#include "analyzers/classify/runtime_calls.h"

#include "base/text.h"

bool call_is_graph_launch(const char *name) {
  return strstr(name, "GraphLaunch");
}

bool call_is_launch(const char *name) {
  return call_is_graph_launch(name) || strstr(name, "LaunchKernel") ||
         strstr(name, "LaunchCooperativeKernel") || strstr(name, "EnqueueKernelLaunch");
}

Kind kind_of_work_started_by(const char *name) {
  return call_is_launch(name)     ? KIND_KERNEL
         : strstr(name, "Memcpy") ? KIND_MEMCPY
         : strstr(name, "Memset") ? KIND_MEMSET
                                  : KIND_COUNT;
}

bool call_is_sync(const char *name) {
  bool is_copy =
      starts_with(name, "cudaMemcpy") || starts_with(name, "cuMemcpy") || starts_with(name, "hipMemcpy");
  return contains_any(name, "Synchronize|QueueFinish|urEventWait") || (is_copy && !strstr(name, "Async"));
}

bool call_awaits_device(const char *name) {
  return contains_any(name, "DeviceSynchronize|CtxSynchronize");
}

bool call_awaits_stream(const char *name) {
  return call_awaits_device(name) || contains_any(name, "StreamSynchronize|QueueFinish");
}

bool call_begins_capture(const char *name) {
  return strstr(name, "StreamBeginCapture");
}

bool call_ends_capture(const char *name) {
  return strstr(name, "StreamEndCapture");
}
