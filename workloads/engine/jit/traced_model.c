#include "workloads/engine/jit/traced_model.h"

#include <math.h>

void traced_model_free(TracedModel *model) {
  graph_free(&model->graph);
  weights_free(&model->weights);
  *model = (TracedModel){0};
}

bool weight_path(const GraphValue *value, Buffer *out) {
  enum { DEEPEST_MODULE = 64 };
  const char *names[DEEPEST_MODULE];
  size_t count = 0;
  for (; node_is(value->node, "prim::GetAttr"); value = value->node->inputs.items[0]) {
    const GraphAttribute *name = node_attribute(value->node, "name");
    if (!name || name->kind != ATTRIBUTE_STRING || value->node->inputs.count != 1 || count == DEEPEST_MODULE)
      return false;
    names[count++] = name->text;
  }
  for (out->count = 0; count > 0; count--)
    buffer_printf(out, "%s%s", out->count ? "." : "", names[count - 1]);
  return *buffer_text(out);
}

bool constant_argument(const GraphValue *value, Argument *argument) {
  const GraphAttribute *constant = value_constant(value);
  *argument = NOTHING;
  if (!constant)
    return node_is(value->node, "prim::Constant") && value->node->attributes.count == 0;
  if (constant->kind == ATTRIBUTE_INT)
    *argument = value->type->kind == TYPE_BOOL    ? FLAG(constant->integer)
                : value->type->kind == TYPE_FLOAT ? NUMBER((double)constant->integer)
                                                  : INTEGER(constant->integer);
  else if (constant->kind == ATTRIBUTE_FLOAT)
    *argument = NUMBER(constant->real);
  else if (constant->kind == ATTRIBUTE_STRING)
    *argument = (Argument){IS_TEXT, .text = constant->text};
  else if (constant->kind == ATTRIBUTE_INTS && constant->count <= MAX_RANK)
    for (argument->type = IS_INTEGERS, argument->list = (Shape){0};
         (size_t)argument->list.rank < constant->count; argument->list.rank++)
      argument->list.sizes[argument->list.rank] = constant->integers[argument->list.rank];
  return argument->type != IS_NONE;
}

GraphValue *argument_constant(Graph *graph, GraphNode *before, Argument argument) {
  switch (argument.type) {
  case IS_INTEGER:
    return graph_int(graph, before, argument.integer);
  case IS_NUMBER:
    return graph_float(graph, before, argument.number);
  case IS_FLAG:
    return graph_bool(graph, before, argument.integer);
  case IS_INTEGERS:
    return graph_ints(graph, before, argument.list.sizes, (size_t)argument.list.rank);
  case IS_TEXT:
    return graph_string(graph, before, argument.text);
  default:
    return graph_none(graph, before);
  }
}

const char *graph_dtype_name(Dtype dtype) {
  static const char *const NAMES[DTYPE_COUNT] = {"Float", "Half", "BFloat16", "Int"};
  return NAMES[dtype];
}

bool shape_of_type(const GraphType *type, Shape *shape) {
  if (!type->has_rank || type->sizes.count > MAX_RANK || type_element_count(type) == BLANK)
    return false;
  *shape = (Shape){0};
  vec_each (size, &type->sizes)
    shape->sizes[shape->rank++] = *size;
  return true;
}

// False unless the node gives a weight of a known shape.
static bool describe_weight(const GraphNode *node, Buffer *path, Shape *shape) {
  return node->outputs.count == 1 && weight_path(node->outputs.items[0], path) &&
         shape_of_type(node->outputs.items[0]->type, shape);
}

bool traced_model_check_weights(const TracedModel *model, Error *error) {
  Buffer path = {0};
  bool fits = true;
  graph_each (node, &model->graph) {
    Shape shape;
    if (!fits || !describe_weight(node, &path, &shape))
      continue;
    const Tensor *weight = weights_find(&model->weights, path.items);
    const GraphType *type = node->outputs.items[0]->type;
    fits = (weight && shapes_equal(weight->shape, shape) &&
            compare_text(type->dtype, graph_dtype_name(weight->dtype)) == 0) ||
           fail(error, "the graph needs the weight '%s' as %s, which is not here", path.items, type->text);
  }
  vec_free(&path);
  return fits;
}

void traced_model_draw_weights(TracedModel *model, Engine *engine) {
  Buffer path = {0};
  graph_each (node, &model->graph) {
    Shape shape;
    if (!describe_weight(node, &path, &shape) || weights_find(&model->weights, path.items))
      continue;
    float bound = shape.rank > 0 ? 1 / sqrtf((float)shape.sizes[shape.rank - 1]) : 1;
    weights_add(&model->weights, path.items, tensor_uniform(engine, shape, -bound, bound));
  }
  vec_free(&path);
}

const char *node_schema(const GraphNode *node) {
  const Op *op = op_named(node->kind);
  return op ? op->schema : NULL;
}
