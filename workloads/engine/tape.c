#include "workloads/engine/tape.h"

bool needs_tape(const Call *call) {
  bool is_needed = false;
  for (int i = 0; i < call->arg_count && call->engine->grad_is_enabled; i++)
    is_needed |= wants_grad(call, i);
  return is_needed;
}

void tape_record(Call *call) {
  if (!call->op->backward || !needs_tape(call))
    return;
  call->sequence = ++call->engine->sequence;
  call->out[0]->requires_grad = true;
  for (int i = 0; i < call->arg_count; i++)
    tensor_retain(tensor_of(call->args[i]));
  for (int i = 0; i < MAX_OUTPUTS; i++)
    tensor_retain(call->out[i]);
  vec_push(&call->engine->tape, *call);
}

void tape_pop(Engine *engine) {
  const Call *call = &engine->tape.items[--engine->tape.count];
  for (int i = 0; i < call->arg_count; i++)
    tensor_release(tensor_of(call->args[i]));
  for (int i = 0; i < MAX_OUTPUTS; i++)
    tensor_release(call->out[i]);
}

void tape_clear(Engine *engine) {
  while (engine->tape.count > 0)
    tape_pop(engine);
}
