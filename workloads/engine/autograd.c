#include "workloads/engine/autograd.h"

#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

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

static Tensor *first_grad(Tensor *loss) {
  Engine *engine = loss->engine;
  if (!engine->fuses_backward || loss->shape.rank > 0 || loss->dtype != FLOAT32)
    return full_like(loss, 1);
  if (!engine->unit)
    engine->unit = tensor_retain(full_like(loss, 1));
  return engine->unit;
}

void backward(Tensor *loss) {
  Engine *engine = loss->engine;
  if (!loss->requires_grad || element_count(loss) != 1)
    engine_fail("backward needs one number that was computed, with gradients enabled, from a parameter");
  WITH_MODES(engine, false, FLOAT32);
  engine->depth++;
  tensor_assign(&loss->grad, first_grad(loss));
  for (; engine->tape.count > 0; tape_pop(engine))
    if (vec_last(&engine->tape).out[0]->grad)
      undo(&vec_last(&engine->tape));
  engine->depth--;
}
