// Adam and plain SGD, with PyTorch's defaults.
#pragma once

#include "workloads/engine/module.h"

typedef struct Optimizer Optimizer;

Optimizer *adam_new(const Module *model, float rate);
Optimizer *sgd_new(const Module *model, float rate);
void optimizer_free(Optimizer *optimizer);

void optimizer_zero_grad(Optimizer *optimizer);
// Updates each parameter that has a gradient.
void optimizer_step(Optimizer *optimizer);
