// The calls on tensors that require gradients, kept with their tensors for the backward pass.
#pragma once

#include "workloads/engine/call.h"

static inline bool wants_grad(const Call *call, int position) {
  return tensor_of(call->args[position]) && call->args[position].tensor->requires_grad;
}

// Whether the call would go on the tape.
bool needs_tape(const Call *call);
// Puts the call on the tape if it needs to be.
void tape_record(Call *call);
// Drops the last call.
void tape_pop(Engine *engine);
// Drops them all, after a forward pass that gets no backward.
void tape_clear(Engine *engine);
