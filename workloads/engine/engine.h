// An engine runs ops on one device. One thread uses it at a time.
#pragma once

#include "workloads/engine/allocator.h"
#include "workloads/engine/failure.h"

typedef struct Call Call;
typedef struct Module Module;

// Is told what the engine does: a tracer of the outermost ops, or a recorder of what computes.
typedef struct Observer {
  // `call` is NULL when a tensor's value is read back to the host.
  void (*op_called)(struct Observer *observer, const Call *call, const TraceprofSite *site);
  void (*op_computed)(struct Observer *observer, const Call *call);
  // `module` is NULL for a named scope, and both are NULL when the innermost of either ends.
  void (*scope_changed)(struct Observer *observer, const char *label, const Module *module);
} Observer;

struct Engine {
  Backend *backend;
  Allocator allocator;
  Vec(Tensor *) temporaries, spare_tensors;

  bool grad_is_enabled;
  Dtype autocast_dtype; // of matrix products, convolutions and attention; FLOAT32 casts nothing
  int depth;            // of ops within ops
  Vec(Call) tape;       // the ops that backward will undo
  int64_t sequence;
  bool fuses_backward; // it takes fewer kernels than PyTorch's ops would
  Tensor *unit;        // a 1, made when a fused backward pass first starts from it
  Observer *observer;

  uint64_t random_state; // for the host
  Tensor *dropout_state; // on the device, so that a replayed step draws anew
  Pool module_classes;
  Vec(int) module_counts;
};

// The engine owns the back end.
Engine *engine_new(Backend *backend, uint64_t seed);
void engine_free(Engine *engine);

// A named scope that the profiler and observers see, like PyTorch's record_function. The label is static.
typedef struct {
  Engine *engine;
  TraceprofSpan span;
  int module_number; // negative for a named scope
} Scope;

Scope scope_begin(Engine *engine, const char *label);
void scope_end(const Scope *scope);
#define RECORD_FUNCTION(engine, label)                                                          \
  __attribute__((cleanup(scope_end), unused)) const Scope TRACEPROF_JOIN(scope_, __COUNTER__) = \
      scope_begin(engine, label)

typedef struct {
  Engine *engine;
  bool grad_is_enabled;
  Dtype autocast_dtype;
} EarlierModes;

static inline EarlierModes modes_begin(Engine *engine, bool grad_is_enabled, Dtype autocast_dtype) {
  EarlierModes earlier = {engine, engine->grad_is_enabled, engine->autocast_dtype};
  engine->grad_is_enabled = grad_is_enabled;
  engine->autocast_dtype = autocast_dtype;
  return earlier;
}

static inline void modes_end(const EarlierModes *earlier) {
  modes_begin(earlier->engine, earlier->grad_is_enabled, earlier->autocast_dtype);
}

// These last until the end of the enclosing block.
#define WITH_MODES(engine, grad_is_enabled, autocast_dtype)                                            \
  __attribute__((cleanup(modes_end), unused)) const EarlierModes TRACEPROF_JOIN(modes_, __COUNTER__) = \
      modes_begin(engine, grad_is_enabled, autocast_dtype)
#define NO_GRAD(engine) WITH_MODES(engine, false, (engine)->autocast_dtype)
#define AUTOCAST(engine, dtype) WITH_MODES(engine, (engine)->grad_is_enabled, dtype)
