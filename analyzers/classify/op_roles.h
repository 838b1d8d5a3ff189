// What a span does in a training or inference loop, by its name.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  ROLE_NONE,
  ROLE_FETCH,         // waits for a data loader
  ROLE_MODULE,        // wraps a model or a part of one, so the forward pass has begun
  ROLE_MODEL,         // a layer's op, or a loss
  ROLE_COMPILED,      // compiled code or a graph's replay, which may stand for any number of those
  ROLE_SEED,          // makes the first gradient, if backward work follows
  ROLE_BACKWARD,      // a node of the autograd graph
  ROLE_BACKWARD_TAIL, // what backward() does after its last node, such as waiting for other ranks
  ROLE_UPDATE,        // an optimizer's step
  ROLE_ZERO_GRAD,
  ROLE_BREAK,       // makes an input or takes a result, so it seldom stands between layers
  ROLE_SERVER_STEP, // see step_names.h
} OpRole;

typedef enum { LAYER_OTHER, LAYER_EMBEDDING, LAYER_PRODUCT, LAYER_CONVOLUTION, LAYER_ATTENTION } Layer;

typedef struct {
  OpRole role;
  // The rest is for ROLE_MODEL.
  Layer layer;
  uint8_t data, weight; // positions among the inputs; the same where there is no weight
  bool is_transposed;   // the weight's sizes begin with in and out, not with out and in
} OpInfo;

OpInfo op_info(const char *name);

static inline bool op_has_weight(const OpInfo *op) {
  return op->weight != op->data;
}
