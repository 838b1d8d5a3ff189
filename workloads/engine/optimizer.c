#include "workloads/engine/optimizer.h"

struct Optimizer {
  Engine *engine;
  Weights weights;
  AdamSettings settings;
  Tensor *step; // NULL for SGD
  Vec(AdamSlot) slots, active;
  // A replayed step must find the gradients where they were, whatever has become of their tensors.
  Vec(Tensor) grads;
};

static Optimizer *optimizer_new(const Module *model, float rate, bool is_adam) {
  Optimizer *optimizer = NEW_ARRAY(Optimizer, 1);
  *optimizer = (Optimizer){
      .engine = model->engine,
      .weights = module_weights(model),
      .settings = {rate, 0.9F, 0.999F, 1e-8F},
      .step =
          is_adam ? tensor_retain(tensor_from_host(model->engine, INT32, SHAPE(1), &(int32_t){0})) : NULL};
  vec_each (weight, &optimizer->weights.list)
    vec_push(&optimizer->slots,
             (AdamSlot){weight->tensor, is_adam ? tensor_retain(full_like(weight->tensor, 0)) : NULL,
                        is_adam ? tensor_retain(full_like(weight->tensor, 0)) : NULL, NULL});
  vec_extend(&optimizer->grads, optimizer->slots.count, (Tensor){0});
  return optimizer;
}

Optimizer *adam_new(const Module *model, float rate) {
  return optimizer_new(model, rate, true);
}

Optimizer *sgd_new(const Module *model, float rate) {
  return optimizer_new(model, rate, false);
}

void optimizer_free(Optimizer *optimizer) {
  if (!optimizer)
    return;
  vec_each (slot, &optimizer->slots) {
    tensor_release(slot->mean);
    tensor_release(slot->variance);
  }
  tensor_release(optimizer->step);
  weights_free(&optimizer->weights);
  vec_free(&optimizer->slots);
  vec_free(&optimizer->active);
  vec_free(&optimizer->grads);
  free(optimizer);
}

void optimizer_zero_grad(Optimizer *optimizer) {
  RECORD_FUNCTION(optimizer->engine, optimizer->step ? "Optimizer.zero_grad#Adam.zero_grad"
                                                     : "Optimizer.zero_grad#SGD.zero_grad");
  vec_each (slot, &optimizer->slots)
    tensor_assign(&slot->value->grad, NULL);
}

static void no_outputs(Call *call) {
  (void)call;
}

static void compute_adam(const Call *call, Backend *backend) {
  Optimizer *optimizer = call->args[1].pointer;
  backend->adam(backend, optimizer->active.items, optimizer->active.count, optimizer->settings,
                optimizer->step);
}

static void compute_sgd(const Call *call, Backend *backend) {
  static const Program DESCEND = {3, 2, {{POINT_MUL, 1, 2}, {POINT_SUB, 0, RESULT(0)}}};
  const Optimizer *optimizer = call->args[1].pointer;
  vec_each (slot, &optimizer->active)
    backend->pointwise(backend, &DESCEND,
                       (Operand[]){{slot->value, 0}, {slot->grad, 0}, {NULL, optimizer->settings.rate}},
                       slot->value);
}

static const Op OP_ADAM = {"aten::_fused_adam_",
                           "aten::_fused_adam_(Tensor first, Optimizer optimizer) -> ()", .shape = no_outputs,
                           .compute = compute_adam};
static const Op OP_SGD = {"aten::_fused_sgd_", "aten::_fused_sgd_(Tensor first, Optimizer optimizer) -> ()",
                          .shape = no_outputs, .compute = compute_sgd};

void optimizer_step(Optimizer *optimizer) {
  RECORD_FUNCTION(optimizer->engine,
                  optimizer->step ? "Optimizer.step#Adam.step" : "Optimizer.step#SGD.step");
  optimizer->active.count = 0;
  for (size_t i = 0; i < optimizer->slots.count; i++) {
    AdamSlot slot = optimizer->slots.items[i];
    if (!slot.value->grad)
      continue;
    optimizer->grads.items[i] = *slot.value->grad;
    slot.grad = &optimizer->grads.items[i];
    tensor_assign(&slot.value->narrow_copy, NULL);
    vec_push(&optimizer->active, slot);
  }
  if (optimizer->active.count > 0)
    CALL(*(optimizer->step ? &OP_ADAM : &OP_SGD), TENSOR(optimizer->active.items[0].value),
         (Argument){IS_POINTER, .pointer = optimizer});
}
