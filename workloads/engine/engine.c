#include "workloads/engine/engine.h"

#include "workloads/engine/autograd.h"

#include <stdarg.h>
#include <stdio.h>

static void (*failure_handler)(const char *message);

void engine_on_failure(void (*handler)(const char *message)) {
  failure_handler = handler;
}

_Noreturn void engine_fail(const char *format, ...) {
  static Error failure;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure.message, sizeof failure.message, format, arguments);
  va_end(arguments);
  if (failure_handler)
    failure_handler(failure.message);
  fprintf(stderr, "%s\n", failure.message);
  abort();
}

uint64_t engine_random(Engine *engine) {
  engine->random_state += 0x9E3779B97F4A7C15U;
  return hash_mix(hash_mix(engine->random_state, 0), engine->random_state);
}

Engine *engine_new(Backend *backend, uint64_t seed) {
  Engine *engine = NEW_ARRAY(Engine, 1);
  *engine = (Engine){.backend = backend,
                     .allocator.backend = backend,
                     .grad_is_enabled = true,
                     .random_state = hash_mix(seed, 1)};
  engine->dropout_state =
      tensor_from_host(engine, INT32, SHAPE(1), &(uint32_t){(uint32_t)engine_random(engine)});
  return engine;
}

void engine_free(Engine *engine) {
  engine->backend->synchronize(engine->backend);
  autograd_discard(engine);
  temporaries_end(engine, 0, NULL, 0);
  vec_each (tensor, &engine->spare_tensors)
    free(*tensor);
  vec_free(&engine->spare_tensors);
  vec_free(&engine->temporaries);
  vec_free(&engine->tape);
  pool_free(&engine->module_classes);
  vec_free(&engine->module_counts);
  allocator_free(&engine->allocator);
  engine->backend->close(engine->backend);
  free(engine);
}

Scope scope_begin(Engine *engine, const char *label) {
  if (engine->observer)
    engine->observer->scope_changed(engine->observer, label, NULL);
  return (Scope){engine, traceprof_begin(label), -1};
}

void scope_end(const Scope *scope) {
  if (scope->module_number < 0)
    traceprof_end(&scope->span);
  else
    traceprof_end_module(&scope->span, scope->module_number);
  if (scope->engine->observer)
    scope->engine->observer->scope_changed(scope->engine->observer, NULL, NULL);
}
