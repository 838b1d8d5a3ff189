#include "workloads/engine/module.h"

#include <math.h>

typedef struct {
  Module module;
  Tensor *weight, *bias;
} Layer;

static Layer *new_layer(Module *parent, const char *name, const char *class_name,
                        Tensor *(*forward)(Module *self, Tensor *x), Tensor *weight, Tensor *bias) {
  Layer *layer = module_new(parent->engine, parent, name, class_name, sizeof *layer, forward);
  layer->weight = module_add_parameter(&layer->module, "weight", weight);
  layer->bias = module_add_parameter(&layer->module, "bias", bias);
  return layer;
}

static Module *new_random_layer(Module *parent, const char *name, const char *class_name,
                                Tensor *(*forward)(Module *self, Tensor *x), Shape shape) {
  float bound = sqrtf((float)shape.sizes[0] / (float)shape_elements(shape));
  Tensor *weight = tensor_uniform(parent->engine, shape, -bound, bound);
  return &new_layer(parent, name, class_name, forward, weight,
                    tensor_uniform(parent->engine, SHAPE(shape.sizes[0]), -bound, bound))
              ->module;
}

static Tensor *linear_forward(Module *self, Tensor *x) {
  return linear(x, ((Layer *)self)->weight, ((Layer *)self)->bias);
}

Module *linear_layer(Module *parent, const char *name, int64_t inputs, int64_t outputs) {
  return new_random_layer(parent, name, "Linear", linear_forward, SHAPE(outputs, inputs));
}

static Tensor *conv2d_forward(Module *self, Tensor *x) {
  return conv2d(x, ((Layer *)self)->weight, ((Layer *)self)->bias, 1, 0);
}

Module *conv2d_layer(Module *parent, const char *name, int64_t inputs, int64_t outputs, int64_t kernel) {
  return new_random_layer(parent, name, "Conv2d", conv2d_forward, SHAPE(outputs, inputs, kernel, kernel));
}

static Tensor *layer_norm_forward(Module *self, Tensor *x) {
  return layer_norm(x, ((Layer *)self)->weight, ((Layer *)self)->bias);
}

Module *layer_norm_layer(Module *parent, const char *name, int64_t width) {
  Tensor *ones = tensor_uniform(parent->engine, SHAPE(width), 1, 1);
  return &new_layer(parent, name, "LayerNorm", layer_norm_forward, ones,
                    tensor_uniform(parent->engine, SHAPE(width), 0, 0))
              ->module;
}

typedef struct {
  Module module;
  Module *in_proj, *out_proj;
  int64_t heads, features;
  bool is_fused;
} Attention;

static Tensor *attention_forward(Module *module, Tensor *x) {
  const Attention *self = (Attention *)module;
  Tensor *packed = unflatten(apply(self->in_proj, x), -1, SHAPE(3, self->heads, self->features)), *parts[3],
         *mixed;
  for (int i = 0; i < 3; i++)
    parts[i] = transpose(select_at(packed, 2, i), 1, 2);
  if (self->is_fused) {
    mixed = scaled_dot_product_attention(parts[0], parts[1], parts[2]);
  } else {
    Tensor *query = scale(parts[0], 1 / sqrt((double)self->features));
    Tensor *weights = softmax(matmul(query, transpose(parts[1], 2, 3)));
    mixed = matmul(weights, parts[2]);
  }
  return apply(self->out_proj, flatten(transpose(mixed, 1, 2), 2));
}

Module *attention_layer(Module *parent, const char *name, int64_t width, int64_t heads, bool is_fused) {
  if (width % heads != 0)
    engine_fail("a width of %jd does not divide among %jd heads", (intmax_t)width, (intmax_t)heads);
  Attention *self =
      module_new(parent->engine, parent, name, "MultiheadAttention", sizeof *self, attention_forward);
  self->in_proj = linear_layer(&self->module, "in_proj", width, 3 * width);
  self->out_proj = linear_layer(&self->module, "out_proj", width, width);
  self->heads = heads;
  self->features = width / heads;
  self->is_fused = is_fused;
  return &self->module;
}
