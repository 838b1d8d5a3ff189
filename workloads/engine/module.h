// Named modules with parameters, as in torch.nn.
#pragma once

#include "workloads/engine/ops.h"

typedef struct {
  const char *name;
  Tensor *tensor;
} NamedTensor;

// A model's own struct starts with one of these. Names are static.
struct Module {
  Engine *engine;
  const char *class_name, *name; // `name` is its name in its parent
  int number;                    // among the modules of its class
  bool is_training;
  Tensor *(*forward)(Module *self, Tensor *x);
  Module *parent;
  Vec(Module *) children;
  Vec(NamedTensor) parameters;
};

// Returns `size` bytes, zeros but for the Module at their start. With a parent, it is freed with that.
void *module_new(Engine *engine, Module *parent, const char *name, const char *class_name, size_t size,
                 Tensor *(*forward)(Module *self, Tensor *x));
Tensor *module_add_parameter(Module *module, const char *name, Tensor *tensor);
void module_free(Module *module);

void module_set_training(Module *module, bool is_training);
// Appends the module's path, such as "mlp.fc1", to `out`.
void module_path(const Module *module, Buffer *out);
// Appends the tree, as Python prints a module.
void module_print(const Module *module, Buffer *out);

// All parameters under their paths. The list owns its names and retains its tensors.
typedef struct {
  Vec(NamedTensor) list;
  Arena names;
} Weights;

Weights module_weights(const Module *module);
void weights_add(Weights *weights, const char *name, Tensor *tensor);
// NULL if there is none.
Tensor *weights_find(const Weights *weights, const char *name);
void weights_free(Weights *weights);

// End it with scope_end.
Scope module_scope_begin(const Module *module);
Tensor *module_call(const TraceprofSite *site, Module *module, Tensor *x);
#define apply(module, x) module_call(TRACEPROF_HERE, module, x)

// Layers, initialized as PyTorch's are.
Module *linear_layer(Module *parent, const char *name, int64_t inputs, int64_t outputs);
Module *conv2d_layer(Module *parent, const char *name, int64_t inputs, int64_t outputs, int64_t kernel);
Module *layer_norm_layer(Module *parent, const char *name, int64_t width);
// Self-attention on (batch, position, width). Unless it is fused, it builds the weights.
Module *attention_layer(Module *parent, const char *name, int64_t width, int64_t heads, bool is_fused);
