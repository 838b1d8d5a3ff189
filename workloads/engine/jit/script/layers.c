#include "workloads/engine/jit/script/layers.h"

typedef struct {
  Compiler *compiler;
  ModuleReader *reader;
  const ScriptModule *layer;
  GraphValue *x;
} LayerCall;

static GraphValue *get_attribute(const LayerCall *call, GraphValue *owner, Slice name,
                                 const GraphType *type) {
  Graph *graph = call->compiler->graph;
  const char *text = pool_text(&graph->texts, pool_intern_slice(&graph->texts, name));
  GraphNode *node = graph_append(graph, call->compiler->block, "prim::GetAttr");
  graph_set_attribute(graph, node, (GraphAttribute){.name = "name", .kind = ATTRIBUTE_STRING, .text = text});
  node_add_input(node, owner);
  return graph_add_output(graph, node, type, is_digit(*text) ? NULL : text);
}

static GraphValue *get_layer(const LayerCall *call) {
  GraphValue *owner = call->compiler->self;
  for (Slice rest = slice_of(call->layer->path), name; slice_split(&rest, '.', &name);)
    owner = get_attribute(call, owner, name, graph_type(call->compiler->graph, "__torch__.Module"));
  return owner;
}

static GraphValue *get_weight(const LayerCall *call, GraphValue *layer, const char *name,
                              const int64_t *sizes, size_t rank) {
  return get_attribute(call, layer, slice_of(name),
                       graph_tensor_type(call->compiler->graph, "Float", sizes, rank));
}

static GraphValue *get_bias(const LayerCall *call, GraphValue *layer, bool has_bias, int64_t size) {
  return has_bias ? get_weight(call, layer, "bias", &size, 1)
                  : graph_none(call->compiler->graph, call->compiler->block->results);
}

// Leaves the integer as it is if the argument is not given.
static bool read_integer(const LayerCall *call, size_t position, const char *keyword, int least,
                         int64_t *integer) {
  Literal number = {TYPE_INT, *integer, 0};
  if (!number_argument(call->reader, call->layer, position, keyword, &number))
    return false;
  *integer = number.integer;
  return (number.type == TYPE_INT && *integer >= least && *integer <= INT32_MAX) ||
         fail_at(call->reader->error, call->layer->class_name, "%s must be an int from %d to %d", keyword,
                 least, INT32_MAX);
}

static bool read_size(const LayerCall *call, size_t position, const char *keyword, int64_t *size) {
  *size = 0;
  return read_integer(call, position, keyword, 1, size);
}

// For an argument that would change the result.
static bool lacks_argument(const LayerCall *call, size_t position, const char *keyword) {
  const Token *argument = find_argument(call->layer, position, slice_of(keyword));
  return !argument ||
         fail_at(call->reader->error, argument, "%.*s with this value of %s is outside the script subset",
                 TOKEN_TEXT(call->layer->class_name), keyword);
}

static bool read_flag(const LayerCall *call, size_t position, const char *keyword, bool *flag) {
  Literal number = {TYPE_BOOL, *flag, 0};
  bool is_read = number_argument(call->reader, call->layer, position, keyword, &number);
  *flag = number.integer != 0 || number.real != 0;
  return is_read;
}

static GraphValue *emit_tensor_op(const LayerCall *call, const char *kind, GraphValue *const *inputs) {
  return emit_op(call->compiler, kind, call->layer->class_name, "Tensor", inputs);
}

static GraphValue *emit_linear(const LayerCall *call) {
  int64_t sizes[2];
  bool has_bias = true;
  if (!read_size(call, 0, "in_features", &sizes[1]) || !read_size(call, 1, "out_features", &sizes[0]) ||
      !read_flag(call, 2, "bias", &has_bias))
    return NULL;
  GraphValue *layer = get_layer(call), *weight = get_weight(call, layer, "weight", sizes, 2);
  GraphValue *bias = get_bias(call, layer, has_bias, sizes[0]);
  return emit_tensor_op(call, "aten::linear", OPERANDS(call->x, weight, bias));
}

static GraphValue *emit_convolution(const LayerCall *call) {
  Compiler *compiler = call->compiler;
  int64_t sizes[4], stride = 1, padding = 0;
  bool has_bias = true;
  if (!read_size(call, 0, "in_channels", &sizes[1]) || !read_size(call, 1, "out_channels", &sizes[0]) ||
      !read_size(call, 2, "kernel_size", &sizes[2]) || !read_integer(call, 3, "stride", 1, &stride) ||
      !read_integer(call, 4, "padding", 0, &padding) || !lacks_argument(call, 5, "dilation") ||
      !lacks_argument(call, 6, "groups") || !read_flag(call, 7, "bias", &has_bias) ||
      !lacks_argument(call, 8, "padding_mode"))
    return NULL;
  sizes[3] = sizes[2];
  GraphValue *layer = get_layer(call), *weight = get_weight(call, layer, "weight", sizes, 4);
  GraphValue *bias = get_bias(call, layer, has_bias, sizes[0]);
  GraphValue *strides = emit_pair(compiler, stride), *paddings = emit_pair(compiler, padding);
  GraphValue *dilations = emit_pair(compiler, 1), *groups = emit_constant(compiler, TYPE_INT, 1, 0, NULL);
  return emit_tensor_op(call, "aten::conv2d",
                        OPERANDS(call->x, weight, bias, strides, paddings, dilations, groups));
}

static GraphValue *emit_pooling(const LayerCall *call) {
  int64_t window;
  if (!read_size(call, 0, "kernel_size", &window))
    return NULL;
  int64_t stride = window;
  if (!read_integer(call, 1, "stride", 1, &stride) ||
      (stride != window && !lacks_argument(call, 1, "stride")) || !lacks_argument(call, 2, "padding") ||
      !lacks_argument(call, 3, "dilation") || !lacks_argument(call, 4, "return_indices") ||
      !lacks_argument(call, 5, "ceil_mode"))
    return NULL;
  return emit_tensor_op(call, "aten::max_pool2d", OPERANDS(call->x, emit_pair(call->compiler, window)));
}

static GraphValue *emit_flattening(const LayerCall *call) {
  int64_t first = 1, last = -1;
  if (!read_integer(call, 0, "start_dim", -INT32_MAX, &first) ||
      !read_integer(call, 1, "end_dim", -INT32_MAX, &last))
    return NULL;
  GraphValue *first_axis = emit_constant(call->compiler, TYPE_INT, first, 0, NULL);
  GraphValue *last_axis = emit_constant(call->compiler, TYPE_INT, last, 0, NULL);
  return emit_tensor_op(call, "aten::flatten", OPERANDS(call->x, first_axis, last_axis));
}

static GraphValue *emit_layer_norm(const LayerCall *call) {
  Compiler *compiler = call->compiler;
  int64_t width;
  Literal epsilon = {TYPE_FLOAT, 0, 1e-5};
  bool has_weight = true, has_bias = true;
  if (!read_size(call, 0, "normalized_shape", &width) ||
      !number_argument(call->reader, call->layer, 1, "eps", &epsilon) ||
      !read_flag(call, 2, "elementwise_affine", &has_weight) || !read_flag(call, 3, "bias", &has_bias))
    return NULL;
  if (!has_weight || !has_bias)
    return error_set_at(compiler->error, call->layer->class_name,
                        "a norm without a weight and a bias is outside the script subset"),
           NULL;
  GraphValue *layer = get_layer(call), *weight = get_weight(call, layer, "weight", &width, 1),
             *bias = get_weight(call, layer, "bias", &width, 1),
             *shape = graph_ints(compiler->graph, compiler->block->results, &width, 1);
  return emit_tensor_op(call, "aten::layer_norm",
                        OPERANDS(call->x, shape, weight, bias,
                                 emit_constant(compiler, epsilon.type, epsilon.integer, epsilon.real, NULL)));
}

// With inplace=True, Python would change the caller's tensor too.
static GraphValue *emit_relu(const LayerCall *call) {
  bool is_in_place = false;
  if (!read_flag(call, 0, "inplace", &is_in_place))
    return NULL;
  if (is_in_place)
    return error_set_at(call->compiler->error, call->layer->class_name,
                        "inplace=True is outside the script subset; leave it out"),
           NULL;
  return emit_tensor_op(call, "aten::relu", OPERANDS(call->x));
}

GraphValue *emit_layer(Compiler *compiler, ModuleReader *reader, const ScriptModule *layer, GraphValue *x) {
  const LayerCall call = {compiler, reader, layer, x};
  const Token *name = layer->class_name;
  if (token_is(name, "Linear"))
    return emit_linear(&call);
  if (token_is(name, "Conv2d"))
    return emit_convolution(&call);
  if (token_is(name, "MaxPool2d"))
    return emit_pooling(&call);
  if (token_is(name, "Flatten"))
    return emit_flattening(&call);
  if (token_is(name, "LayerNorm"))
    return emit_layer_norm(&call);
  if (token_is(name, "ReLU"))
    return emit_relu(&call);
  if (token_is_any(name, "Tanh Sigmoid"))
    return emit_tensor_op(&call, token_is(name, "Tanh") ? "aten::tanh" : "aten::sigmoid", OPERANDS(x));
  if (token_is_any(name, "Identity Dropout"))
    return x;
  error_set_at(compiler->error, name,
               "'%.*s' is no class of this file, and outside the script subset, whose layers are Linear, "
               "Conv2d, MaxPool2d, Flatten, LayerNorm, ReLU, Tanh, Sigmoid, Dropout, Identity and Sequential",
               TOKEN_TEXT(name));
  return NULL;
}
