// Runs something once and records its outermost ops as a graph.
#pragma once

#include "base/notes.h"
#include "workloads/engine/jit/traced_model.h"

// Both fill an empty model. A warning is added where a tensor's value was read, since control flow that
// depends on it is frozen as it ran. `warnings` may be NULL.
void trace_module(TracedModel *model, Module *module, Tensor *example, Notes *warnings);

typedef struct {
  const char *const *names;
  const Argument *args;
  size_t count;
  Argument (*run)(void *context);
  void *context;
  const char
      *self_type; // such as "__torch__.Net", for a method; the model must then hold its weights already
} TracedCall;

void trace_function(TracedModel *model, Engine *engine, TracedCall call, Notes *warnings);
