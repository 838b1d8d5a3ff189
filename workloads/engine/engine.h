// An engine runs ops on one device. One thread uses it at a time.
#pragma once

#include "workloads/engine/allocator.h"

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
  bool autocasts; // matrix products, convolutions and attention run in fp16
  int depth;      // of ops within ops
  Vec(Call) tape; // the ops that backward will undo
  int64_t sequence;
  Observer *observer;

  uint64_t random_state; // for the host
  Tensor *dropout_state; // on the device, so that a replayed step draws anew
  Pool module_classes;
  Vec(int) module_counts;
};

// The engine owns the back end.
Engine *engine_new(Backend *backend, uint64_t seed);
void engine_free(Engine *engine);

uint64_t engine_random(Engine *engine);

// Shapes that do not fit, memory that runs out and a device that fails leave no way on. The handler gets the
// message and must not return. The default prints it and aborts.
void engine_on_failure(void (*handler)(const char *message));
_Noreturn void engine_fail(const char *format, ...) PRINTF_LIKE(1);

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
  bool *flag, earlier;
} Override;

static inline Override override_begin(bool *flag, bool value) {
  Override override = {flag, *flag};
  *flag = value;
  return override;
}

static inline void override_end(const Override *override) {
  *override->flag = override->earlier;
}

// These last until the end of the enclosing block.
#define OVERRIDE(flag, value)                                                                            \
  __attribute__((cleanup(override_end), unused)) const Override TRACEPROF_JOIN(override_, __COUNTER__) = \
      override_begin(&(flag), value)
#define NO_GRAD(engine) OVERRIDE((engine)->grad_is_enabled, false)
#define AUTOCAST(engine, is_on) OVERRIDE((engine)->autocasts, is_on)
