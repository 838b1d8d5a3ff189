// A graph, and the weights that its prim::GetAttr nodes name.
#pragma once

#include "model/graph.h"
#include "workloads/engine/module.h"

// All zeros is none.
typedef struct {
  Graph graph;
  Weights weights;
} TracedModel;

// A part of a node's scope that starts with this is a module's path; any other is a named scope's label.
#define MODULE_SCOPE "__module."

typedef Vec(Tensor *) TensorList; // an argument of type IS_POINTER points to one

void traced_model_free(TracedModel *model);
// Fails unless it has each weight that its graph uses, in the shape and dtype that the graph gives.
bool traced_model_check_weights(const TracedModel *model, Error *error);
// Gives it random values for those that it lacks.
void traced_model_draw_weights(TracedModel *model, Engine *engine);
// Replaces `out` with a weight's path, such as "fc1.weight". False if the value is no chain of prim::GetAttr.
bool weight_path(const GraphValue *value, Buffer *out);

// Between constants and arguments. The first is false if the value is no constant that an op can take.
bool constant_argument(const GraphValue *value, Argument *argument);
GraphValue *argument_constant(Graph *graph, GraphNode *before, Argument argument);
// As a tensor's type spells it.
const char *graph_dtype_name(Dtype dtype);
// The shape in a tensor's type. False if it is not fully known.
bool shape_of_type(const GraphType *type, Shape *shape);

// The engine's schema for a node's kind, or NULL.
const char *node_schema(const GraphNode *node);
