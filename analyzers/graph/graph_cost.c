#include "analyzers/graph/graph_cost.h"

#include "analyzers/cost/op_cost.h"

#include <math.h>

static const NodeCost UNKNOWN = {NAN, true};

// A graph names the op that the model calls, where a trace also shows the op that does its work.
static const struct {
  const char *kind, *worker;
  unsigned weights; // a bit for the position of each operand that is a parameter
} LAYERS[] = {
    {"aten::linear", NULL, 1 << 1 | 1 << 2},
    {"aten::addmm", NULL, 1 << 0 | 1 << 2},
    {"aten::_convolution", NULL, 1 << 1 | 1 << 2},
    {"aten::_convolution_mode", NULL, 1 << 1 | 1 << 2},
    {"aten::convolution", NULL, 1 << 1 | 1 << 2},
    {"aten::conv1d", NULL, 1 << 1 | 1 << 2},
    {"aten::conv2d", NULL, 1 << 1 | 1 << 2},
    {"aten::conv3d", NULL, 1 << 1 | 1 << 2},
    {"aten::embedding", NULL, 1 << 0},
    {"aten::prelu", NULL, 1 << 1},
    {"aten::layer_norm", "aten::native_layer_norm", 1 << 2 | 1 << 3},
    {"aten::group_norm", "aten::native_group_norm", 1 << 2 | 1 << 3},
    {"aten::batch_norm", "aten::native_batch_norm", 1 << 1 | 1 << 2},
    {"aten::instance_norm", "aten::native_batch_norm", 1 << 1 | 1 << 2},
    {"aten::rms_norm", "aten::_fused_rms_norm", 1 << 2},
    {"aten::softmax", "aten::_softmax", 0},
    {"aten::log_softmax", "aten::_log_softmax", 0},
    {"aten::scaled_dot_product_attention", "aten::_scaled_dot_product_flash_attention", 0},
    {"fused::linear_relu", NULL, 1 << 1 | 1 << 2},
    {"fused::add_layer_norm", "aten::native_layer_norm", 1 << 2 | 1 << 3},
};

static size_t layer_of(const GraphNode *node) {
  size_t layer = 0;
  while (layer < COUNT_OF(LAYERS) && !node_is(node, LAYERS[layer].kind))
    layer++;
  return layer;
}

// Its work is done by code that the graph does not show.
static bool is_call(const GraphNode *node) {
  return node_is(node, "prim::CallMethod") || node_is(node, "prim::CallFunction") ||
         node_is(node, "prim::PythonOp");
}

static const GraphValue *outside_subgraphs(const GraphValue *value) {
  for (const GraphBlock *block = value->node->block;
       block->is_subgraph && value->node == block->parameters && value->position < block->owner->inputs.count;
       block = value->node->block)
    value = block->owner->inputs.items[value->position];
  return value;
}

static double elements(const GraphValue *value) {
  int64_t count = type_element_count(value->type);
  return count == BLANK || count == INT64_MAX ? NAN : (double)count;
}

static double last_size(const GraphValue *value) {
  const GraphType *type = value->type;
  return type->sizes.count > 0 && vec_last(&type->sizes) >= 0 ? (double)vec_last(&type->sizes) : NAN;
}

// An int, a bool or a list of them, as a trace spells it; something else if it is not constant.
static void add_concrete(Buffer *out, const GraphValue *value) {
  enum { AXES = 3 }; // no formula reads further
  value = outside_subgraphs(value);
  const GraphAttribute *constant = value_constant(value);
  if (constant && constant->kind == ATTRIBUTE_INT)
    buffer_printf(out, "%jd", (intmax_t)constant->integer);
  for (size_t i = 0; constant && i < min_size(constant->count, AXES); i++)
    buffer_printf(out, "%s%jd", i ? "," : "", (intmax_t)constant->integers[i]);
  for (size_t i = 0;
       node_is(value->node, "prim::ListConstruct") && i < min_size(value->node->inputs.count, AXES); i++) {
    const GraphAttribute *item = value_constant(value->node->inputs.items[i]);
    buffer_add(out, i ? "," : "");
    if (item && item->kind == ATTRIBUTE_INT)
      buffer_printf(out, "%jd", (intmax_t)item->integer);
  }
}

static void add_shape(Buffer *out, const GraphType *type) {
  buffer_add(out, type->kind == TYPE_TENSOR && !type->has_rank ? "[-1" : "[");
  for (size_t i = 0; i < type->sizes.count; i++)
    buffer_printf(out, "%s%jd", i ? "," : "", (intmax_t)type->sizes.items[i]);
  buffer_add(out, "]");
}

// Puts the node as a trace would have recorded it, without the operand at `left_out`.
static double traced_flops(const char *name, const GraphNode *node, size_t left_out) {
  Buffer shapes = {0}, values = {0};
  buffer_add(&shapes, "[");
  buffer_add(&values, "[");
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (i == left_out)
      continue;
    buffer_add(&shapes, i ? "," : "");
    add_shape(&shapes, node->inputs.items[i]->type);
    buffer_add(&values, i ? ",\"" : "\"");
    add_concrete(&values, node->inputs.items[i]);
    buffer_add(&values, "\"");
  }
  // tracebench leaves out attention's defaults: no dropout, and not causal.
  bool lacks_defaults = node_is(node, "aten::scaled_dot_product_attention") && node->inputs.count == 3;
  buffer_add(&shapes, lacks_defaults ? ",[],[]]" : "]");
  buffer_add(&values, lacks_defaults ? ",\"0\",\"0\"]" : "]");
  char dtype[DTYPE_SIZE];
  double flops = op_cost((OpCall){name, buffer_text(&shapes), NULL, buffer_text(&values)}, dtype).flops;
  vec_free(&shapes);
  vec_free(&values);
  return flops;
}

// The first input lists the ops of a chain, as in "add(0,1) tanh(8)".
static double chain_length(const GraphNode *node) {
  const GraphAttribute *program = value_constant(node->inputs.items[0]);
  if (!program || program->kind != ATTRIBUTE_STRING)
    return NAN;
  double length = 0;
  for (const char *p = program->text; *p; p++)
    length += *p == '(';
  return length;
}

NodeCost node_flops(const GraphNode *node) {
  enum { ATTENTION_MASK = 3 };
  if (is_call(node))
    return UNKNOWN;
  if (node->inputs.count == 0 || node->outputs.count == 0)
    return (NodeCost){0};
  const GraphValue *output = node->outputs.items[0];
  // A tracer does arithmetic on sizes with integer tensors.
  if (output->type->kind != TYPE_TENSOR || compare_text(output->type->dtype, "Long") == 0)
    return (NodeCost){0};
  if (node_is(node, "fused::pointwise"))
    return (NodeCost){elements(output) * chain_length(node), true};
  bool has_relu = node_is(node, "fused::linear_relu");
  double fused_in = has_relu || node_is(node, "fused::add_layer_norm") ? elements(output) : 0;
  // This needs no shape of the weight, which inlined graphs lack, and lets either side broadcast.
  if (node_is(node, "aten::linear") || node_is(node, "aten::matmul") || has_relu)
    return (NodeCost){2 * elements(output) * last_size(node->inputs.items[0]) + fused_in, true};
  size_t layer = layer_of(node);
  const char *name = layer < COUNT_OF(LAYERS) && LAYERS[layer].worker ? LAYERS[layer].worker : node->kind;
  if (!op_has_cost(name))
    return contains_any(name, "conv|einsum|lstm|gru|rnn|attention|transformer|gemm|matmul") ? UNKNOWN
                                                                                            : (NodeCost){0};
  bool has_mask = node_is(node, "aten::scaled_dot_product_attention");
  return (NodeCost){traced_flops(name, node, has_mask ? ATTENTION_MASK : SIZE_MAX) + fused_in, true};
}

static bool is_graph_input(const GraphValue *value) {
  return !value->node->block->owner && value->node == value->node->block->parameters;
}

static bool is_attribute(const GraphValue *value) {
  return node_is(value->node, "prim::GetAttr") && value->node->inputs.count == 1;
}

// Whether the model holds the tensor, as opposed to computing it. The first input is always data.
static bool is_stored(const GraphValue *value) {
  return value->type->kind == TYPE_TENSOR &&
         (is_attribute(value) || value_constant(value) || (is_graph_input(value) && value->position > 0));
}

// A scripted model fetches a weight anew for each use, so its path tells it apart.
static bool is_first_use(const GraphValue *value, Pool *seen) {
  enum { LONGEST_PATH = 64 };
  Buffer path = {0};
  for (int i = 0; i < LONGEST_PATH && is_attribute(value); i++) {
    const GraphAttribute *name = node_attribute(value->node, "name");
    buffer_printf(&path, "%s.", name && name->text ? name->text : value->name);
    value = value->node->inputs.items[0];
  }
  buffer_printf(&path, "%u", value->id);
  size_t known = pool_count(seen);
  bool is_new = pool_intern_slice(seen, buffer_slice(&path)) == known;
  vec_free(&path);
  return is_new;
}

static double weight_elements(const GraphNode *node, size_t position, const GraphValue *weight) {
  if (weight->type->has_rank || !node_is(node, "aten::linear") || node->outputs.count == 0)
    return elements(weight);
  return last_size(node->outputs.items[0]) * (position == 1 ? last_size(node->inputs.items[0]) : 1);
}

NodeCost node_parameters(const GraphNode *node, Pool *seen) {
  enum { WEIGHT_BITS = 8 };
  if (is_call(node))
    return UNKNOWN;
  NodeCost sum = {0};
  size_t layer = layer_of(node);
  unsigned weights = layer < COUNT_OF(LAYERS) ? LAYERS[layer].weights : 0;
  // These only pass a weight on, or look at it.
  if (node_is(node, "aten::t") || node_is(node, "aten::size") || node_is(node, "aten::dim") ||
      node->blocks.count)
    return sum;
  for (size_t i = 0; i < node->inputs.count; i++) {
    const GraphValue *value = outside_subgraphs(node->inputs.items[i]);
    if (node_is(value->node, "aten::t") && value->node->inputs.count == 1)
      value = outside_subgraphs(value->node->inputs.items[0]);
    // Outside the known layers, only the type tells a parameter from a buffer.
    bool may_be_weight = weights
                             ? i < WEIGHT_BITS && weights >> i & 1
                             : value->type->requires_grad || (is_attribute(value) && !value->type->has_rank);
    if (may_be_weight && is_stored(value) && is_first_use(value, seen))
      add_cost(&sum, (NodeCost){weight_elements(node, i, value), true});
  }
  return sum;
}
