// Reverse-mode differentiation. Ops on tensors that require gradients go on a tape, which backward unwinds.
#pragma once

#include "workloads/engine/dispatch.h"

// Adds the gradient of a scalar to `grad` of each tensor that it was computed from, and empties the tape.
void backward(Tensor *loss);
// Empties the tape, after a forward pass that gets no backward.
void autograd_discard(Engine *engine);

// For dispatch: puts the call on the tape if it needs to be.
void autograd_record(Call *call);

static inline bool wants_grad(const Call *call, int position) {
  return tensor_of(call->args[position]) && call->args[position].tensor->requires_grad;
}

// Whether the call would go on the tape.
bool autograd_is_needed(const Call *call);
