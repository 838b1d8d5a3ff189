#include "workloads/engine/jit/onnx.h"

#include "workloads/engine/jit/protobuf.h"

#include <math.h>
#include <stdio.h>

// Field numbers and constants of onnx.proto.
enum { MODEL_IR_VERSION = 1, MODEL_PRODUCER = 2, MODEL_GRAPH = 7, MODEL_OPSET = 8, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_TYPE = 4, NODE_ATTRIBUTE = 5 };
enum {
  FIELD_NAME = 1,
  FIELD_FLOAT = 2,
  FIELD_INT = 3,
  FIELD_INTS = 8,
  FIELD_TYPE = 20,
  OF_FLOAT = 1,
  OF_INT = 2,
  OF_INTS = 7
};
enum {
  TENSOR_DIMS = 1,
  TENSOR_TYPE = 2,
  TENSOR_NAME = 8,
  TENSOR_DATA = 9,
  ELEMENT_FLOAT = 1,
  ELEMENT_INT64 = 7
};
enum {
  INFO_NAME = 1,
  INFO_TYPE = 2,
  TYPE_OF_TENSOR = 1,
  TYPE_ELEMENT = 1,
  TYPE_SHAPE = 2,
  SHAPE_DIM = 1,
  DIM_VALUE = 1,
  DIM_NAME = 2
};
enum { IR_VERSION = 8, OPSET = 17 };

typedef struct {
  Buffer graph;
  Buffer attributes;  // of the next node
  const char **names; // by value id
  Pool texts;
} Exporter;

static const char *fresh_name(Exporter *exporter) {
  char name[32];
  snprintf(name, sizeof name, "t%zu", pool_count(&exporter->texts));
  return pool_keep(&exporter->texts, name);
}

static const char *add_initializer(Exporter *exporter, const char *name, int type, Shape shape,
                                   const void *values) {
  Buffer tensor = {0};
  for (int axis = 0; axis < shape.rank; axis++)
    put_integer(&tensor, TENSOR_DIMS, shape.sizes[axis]);
  put_integer(&tensor, TENSOR_TYPE, type);
  name = name ? pool_keep(&exporter->texts, name) : fresh_name(exporter);
  put_string(&tensor, TENSOR_NAME, name);
  put_bytes(&tensor, TENSOR_DATA, values,
            (size_t)shape_elements(shape) * (type == ELEMENT_FLOAT ? sizeof(float) : sizeof(int64_t)));
  put_message(&exporter->graph, GRAPH_INITIALIZER, &tensor);
  return name;
}

static const char *add_number(Exporter *exporter, double value) {
  return add_initializer(exporter, NULL, ELEMENT_FLOAT, (Shape){0}, &(float){(float)value});
}

static void set_attribute(Exporter *exporter, const char *name, Argument value) {
  enum { FIXED_32_BITS = 5 };
  Buffer attribute = {0};
  put_string(&attribute, FIELD_NAME, name);
  put_integer(&attribute, FIELD_TYPE,
              value.type == IS_INTEGERS ? OF_INTS
              : value.type == IS_NUMBER ? OF_FLOAT
                                        : OF_INT);
  if (value.type == IS_NUMBER) {
    put_varint(&attribute, FIELD_FLOAT << 3 | FIXED_32_BITS);
    buffer_append(&attribute, (const char *)&(float){(float)value.number}, sizeof(float));
  } else if (value.type == IS_INTEGER) {
    put_integer(&attribute, FIELD_INT, value.integer);
  }
  for (int i = 0; value.type == IS_INTEGERS && i < value.list.rank; i++)
    put_integer(&attribute, FIELD_INTS, value.list.sizes[i]);
  put_message(&exporter->attributes, NODE_ATTRIBUTE, &attribute);
}

static const char *add_named_node(Exporter *exporter, const char *output, const char *type,
                                  const char *const inputs[3]) {
  Buffer *node = &exporter->attributes;
  for (int i = 0; i < 3 && inputs[i]; i++)
    put_string(node, NODE_INPUT, inputs[i]);
  put_string(node, NODE_OUTPUT, output);
  put_string(node, NODE_TYPE, type);
  put_message(&exporter->graph, GRAPH_NODE, node);
  return output;
}

#define NODE(type, ...) add_named_node(exporter, fresh_name(exporter), type, (const char *[3]){__VA_ARGS__})

static const char *add_transpose(Exporter *exporter, const char *x, int rank, int64_t first, int64_t second) {
  Shape order = {rank, {0, 1, 2, 3, 4, 5}};
  first += first < 0 ? rank : 0;
  second += second < 0 ? rank : 0;
  order.sizes[first] = second;
  order.sizes[second] = first;
  set_attribute(exporter, "perm", INTEGERS(order));
  return NODE("Transpose", x);
}

// Only the batch varies, and -1 leaves it free.
static const char *add_reshape(Exporter *exporter, const char *x, Shape shape) {
  shape.sizes[0] = -1;
  return NODE("Reshape", x, add_initializer(exporter, NULL, ELEMENT_INT64, SHAPE(shape.rank), shape.sizes));
}

static const char *add_linear(Exporter *exporter, const char *const *in, int rank) {
  if (rank == 2) {
    set_attribute(exporter, "transB", INTEGER(1));
    return NODE("Gemm", in[0], in[1], in[2]);
  }
  const char *product = NODE("MatMul", in[0], add_transpose(exporter, in[1], 2, 0, 1));
  return in[2] ? NODE("Add", product, in[2]) : product;
}

static const char *add_attention(Exporter *exporter, const char *const *in, int64_t features) {
  const char *query = NODE("Mul", in[0], add_number(exporter, 1 / sqrt((double)features)));
  const char *weights = NODE("Softmax", NODE("MatMul", query, add_transpose(exporter, in[1], 4, 2, 3)));
  return NODE("MatMul", weights, in[2]);
}

// Ops that take their tensors and nothing else, under another name.
static const char *plain_type(const Op *op) {
  static const struct {
    const Op *op;
    const char *type;
  } TYPES[] = {{&OP_ADD, "Add"},
               {&OP_SUB, "Sub"},
               {&OP_MUL, "Mul"},
               {&OP_DIV, "Div"},
               {&OP_NEG, "Neg"},
               {&OP_RELU, "Relu"},
               {&OP_TANH, "Tanh"},
               {&OP_SIGMOID, "Sigmoid"},
               {&OP_EXP, "Exp"},
               {&OP_MATMUL, "MatMul"},
               {&OP_RECIPROCAL, "Reciprocal"},
               {&OP_CONTIGUOUS, "Identity"},
               {&OP_T, "Transpose"}};
  for (size_t i = 0; i < COUNT_OF(TYPES); i++)
    if (op == TYPES[i].op)
      return TYPES[i].type;
  return NULL;
}

// Returns the name of the result, or NULL if the op has no counterpart.
static const char *export_op(Exporter *exporter, const Op *op, const char *const *in, const Argument *args,
                             Shape from, Shape to) {
  if (plain_type(op) && (args[2].type == IS_NONE || number_of(args[2]) == 1))
    return NODE(plain_type(op), in[0],
                args[1].type == IS_NONE ? in[1] : add_number(exporter, number_of(args[1])));
  if (op == &OP_LINEAR)
    return add_linear(exporter, in, from.rank);
  if (op == &OP_ATTENTION)
    return add_attention(exporter, in, from.sizes[3]);
  if (op == &OP_RESHAPE || op == &OP_FLATTEN || op == &OP_UNFLATTEN)
    return add_reshape(exporter, in[0], to);
  if (op == &OP_TRANSPOSE)
    return add_transpose(exporter, in[0], from.rank, args[1].integer, args[2].integer);
  if (op == &OP_SOFTMAX)
    return NODE("Softmax", in[0]);
  if (op == &OP_SELECT) {
    set_attribute(exporter, "axis", args[1]);
    return NODE("Gather", in[0],
                add_initializer(exporter, NULL, ELEMENT_INT64, (Shape){0}, &args[2].integer));
  }
  if (op == &OP_LAYER_NORM) {
    set_attribute(exporter, "epsilon", args[4]);
    return NODE("LayerNormalization", in[0], in[2], in[3]);
  }
  if (op == &OP_MAX_POOL2D) {
    set_attribute(exporter, "kernel_shape", args[1]);
    set_attribute(exporter, "strides", args[1]);
    return NODE("MaxPool", in[0]);
  }
  if (op != &OP_CONV2D)
    return NULL;
  const int64_t *padding = args[4].list.sizes;
  set_attribute(exporter, "strides", args[3]);
  set_attribute(exporter, "pads", INTEGERS(SHAPE(padding[0], padding[1], padding[0], padding[1])));
  return NODE("Conv", in[0], in[1], in[2]);
}

static bool export_node(Exporter *exporter, const TracedModel *model, const GraphNode *node) {
  const GraphValue *output = node->outputs.items[0];
  if (output->type->kind != TYPE_TENSOR)
    return true;
  Buffer path = {0};
  Tensor *weight = weight_path(output, &path) ? weights_find(&model->weights, path.items) : NULL;
  Shape from, to;
  if (weight) {
    float *values = tensor_floats(weight);
    exporter->names[output->id] = add_initializer(exporter, path.items, ELEMENT_FLOAT, weight->shape, values);
    free(values);
  } else if (node->inputs.count > 0 && node->inputs.count <= MAX_ARGUMENTS &&
             shape_of_type(node->inputs.items[0]->type, &from) && shape_of_type(output->type, &to)) {
    const char *in[MAX_ARGUMENTS] = {0};
    Argument args[MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < node->inputs.count; i++)
      in[i] = constant_argument(node->inputs.items[i], &args[i]) ? NULL
                                                                 : exporter->names[node->inputs.items[i]->id];
    exporter->names[output->id] = export_op(exporter, op_named(node->kind), in, args, from, to);
  }
  vec_free(&path);
  return exporter->names[output->id];
}

static void add_port(Exporter *exporter, unsigned field, const char *name, const GraphType *type) {
  Buffer port = {0}, wrapper = {0}, tensor = {0}, shape = {0};
  for (size_t axis = 0; axis < type->sizes.count; axis++) {
    Buffer dim = {0};
    axis == 0 ? put_string(&dim, DIM_NAME, "batch") : put_integer(&dim, DIM_VALUE, type->sizes.items[axis]);
    put_message(&shape, SHAPE_DIM, &dim);
  }
  put_integer(&tensor, TYPE_ELEMENT, ELEMENT_FLOAT);
  put_message(&tensor, TYPE_SHAPE, &shape);
  put_message(&wrapper, TYPE_OF_TENSOR, &tensor);
  put_string(&port, INFO_NAME, name);
  put_message(&port, INFO_TYPE, &wrapper);
  put_message(&exporter->graph, field, &port);
}

bool onnx_encode(const TracedModel *model, Buffer *out, Error *error) {
  const Graph *graph = &model->graph;
  const GraphValue *input = vec_last(block_inputs(graph->body)),
                   *output = block_outputs(graph->body)->items[0];
  Exporter exporter = {.names = NEW_ZEROED(const char *, graph->values.count)};
  exporter.names[input->id] = "input";
  bool succeeded = true;
  for (const GraphNode *node = graph->body->first; node && succeeded; node = node->next)
    succeeded = export_node(&exporter, model, node) ||
                fail(error, "%s has no counterpart in the ONNX export", node->kind);
  if (succeeded) {
    add_named_node(&exporter, "output", "Identity", (const char *[3]){exporter.names[output->id]});
    put_string(&exporter.graph, GRAPH_NAME, "model");
    add_port(&exporter, GRAPH_INPUT, "input", input->type);
    add_port(&exporter, GRAPH_OUTPUT, "output", output->type);
    Buffer opset = {0};
    put_integer(&opset, OPSET_VERSION, OPSET);
    put_integer(out, MODEL_IR_VERSION, IR_VERSION);
    put_string(out, MODEL_PRODUCER, "tracebench");
    put_message(out, MODEL_OPSET, &opset);
    put_message(out, MODEL_GRAPH, &exporter.graph);
  }
  vec_free(&exporter.graph);
  pool_free(&exporter.texts);
  free(exporter.names);
  return succeeded;
}
