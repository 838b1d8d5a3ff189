#include "workloads/engine/autograd.h"

#include "workloads/engine/ops.h"

bool autograd_is_needed(const Call *call) {
  bool is_needed = false;
  for (int i = 0; i < call->arg_count && call->engine->grad_is_enabled; i++)
    is_needed |= wants_grad(call, i);
  return is_needed;
}

void autograd_record(Call *call) {
  if (!call->op->backward || !autograd_is_needed(call))
    return;
  call->sequence = ++call->engine->sequence;
  call->out[0]->requires_grad = true;
  for (int i = 0; i < call->arg_count; i++)
    tensor_retain(tensor_of(call->args[i]));
  for (int i = 0; i < MAX_OUTPUTS; i++)
    tensor_retain(call->out[i]);
  vec_push(&call->engine->tape, *call);
}

static void release_call(const Call *call) {
  for (int i = 0; i < call->arg_count; i++)
    tensor_release(tensor_of(call->args[i]));
  for (int i = 0; i < MAX_OUTPUTS; i++)
    tensor_release(call->out[i]);
}

void autograd_discard(Engine *engine) {
  while (engine->tape.count > 0)
    release_call(&engine->tape.items[--engine->tape.count]);
}

static void accumulate(Tensor *tensor, Tensor *grad) {
  grad = to_dtype(sum_to_shape(grad, tensor->shape), tensor->dtype);
  grad = tensor->grad ? add(tensor->grad, grad) : grad;
  tensor_assign(&tensor->grad, tensor->is_parameter ? contiguous(grad) : grad);
}

static void undo(const Call *call) {
  Engine *engine = call->engine;
  Tensor *grads[MAX_ARGUMENTS] = {0};
  size_t mark = temporaries_begin(engine);
  TraceprofSpan wrapper = traceprof_begin_op(call->op->wrapper_name),
                span = traceprof_begin_op(call->op->backward_name);
  call->op->backward(call, call->out[0]->grad, grads);
  end_op_span(&span, call, true);
  for (int i = 0; i < call->arg_count; i++)
    if (grads[i] && wants_grad(call, i))
      accumulate(call->args[i].tensor, grads[i]);
  tensor_assign(&call->out[0]->grad, NULL);
  temporaries_end(engine, mark, NULL, 0);
  end_op_span(&wrapper, call, true);
}

void backward(Tensor *loss) {
  Engine *engine = loss->engine;
  if (!loss->requires_grad || element_count(loss) != 1)
    engine_fail("backward needs one number that was computed, with gradients enabled, from a parameter");
  NO_GRAD(engine);
  AUTOCAST(engine, false);
  engine->depth++;
  tensor_assign(&loss->grad, full_like(loss, 1));
  while (engine->tape.count > 0) {
    const Call *call = &engine->tape.items[--engine->tape.count];
    if (call->out[0]->grad)
      undo(call);
    release_call(call);
  }
  engine->depth--;
}
