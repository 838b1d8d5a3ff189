#include "workloads/engine/engine.h"

#include "workloads/engine/random.h"
#include "workloads/engine/tape.h"
#include "workloads/engine/transfer.h"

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
  tape_clear(engine);
  tensor_release(engine->unit);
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
