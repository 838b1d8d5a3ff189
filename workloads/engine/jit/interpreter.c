#include "workloads/engine/jit/interpreter.h"

#include "workloads/engine/jit/scalars.h"

typedef struct {
  const char *label;
  Scope scope;
} OpenScope;

struct Interpreter {
  const TracedModel *model;
  Engine *engine;
  const Module *root;
  Argument *values;  // by id; tensors are retained
  size_t *uses_left; // a tensor is released after its last use
  Pool labels;
  Vec(OpenScope) open;
  Buffer path;
};

Interpreter *interpreter_new(const TracedModel *model, Engine *engine, const Module *root) {
  Interpreter *interpreter = NEW_ARRAY(Interpreter, 1);
  *interpreter = (Interpreter){.model = model,
                               .engine = engine,
                               .root = root,
                               .values = NEW_ZEROED(Argument, model->graph.values.count),
                               .uses_left = NEW_ZEROED(size_t, model->graph.values.count)};
  return interpreter;
}

void interpreter_free(Interpreter *interpreter) {
  if (!interpreter)
    return;
  free(interpreter->values);
  free(interpreter->uses_left);
  pool_free(&interpreter->labels);
  vec_free(&interpreter->open);
  vec_free(&interpreter->path);
  free(interpreter);
}

static _Noreturn void refuse(const GraphNode *node, const char *reason) {
  engine_fail("%s%scannot run %s: %s", node->source ? node->source : "", node->source ? ": " : "", node->kind,
              reason);
}

static void set_value(Interpreter *interpreter, const GraphValue *value, Argument argument) {
  interpreter->values[value->id] = argument;
  interpreter->uses_left[value->id] = value->uses.count;
  tensor_retain(tensor_of(argument));
}

static void clear_value(Interpreter *interpreter, uint32_t id) {
  tensor_release(tensor_of(interpreter->values[id]));
  interpreter->values[id] = NOTHING;
}

static const Module *module_at(const Module *module, const char *path) {
  for (Slice rest = slice_of(path), name; module && slice_split(&rest, '.', &name);) {
    const Module *parent = module;
    module = NULL;
    vec_each (child, &parent->children)
      module = slice_equals(name, (*child)->name) ? *child : module;
  }
  return module;
}

static void close_scopes(Interpreter *interpreter, size_t kept) {
  while (interpreter->open.count > kept)
    scope_end(&interpreter->open.items[--interpreter->open.count].scope);
}

// The root module's scope is the first, and stays open throughout.
static void enter_scopes(Interpreter *interpreter, const char *scope) {
  size_t depth = interpreter->root != NULL;
  for (Slice rest = scope ? slice_of(scope) : (Slice){0}, part; slice_split(&rest, '/', &part); depth++) {
    const char *label = pool_text(&interpreter->labels, pool_intern_slice(&interpreter->labels, part));
    if (depth < interpreter->open.count && interpreter->open.items[depth].label == label)
      continue;
    close_scopes(interpreter, depth);
    const char *path = starts_with(label, MODULE_SCOPE) ? label + strlen(MODULE_SCOPE) : NULL;
    const Module *module = path ? module_at(interpreter->root, path) : NULL;
    vec_push(&interpreter->open,
             (OpenScope){label, module ? module_scope_begin(module)
                                       : scope_begin(interpreter->engine, path ? path : label)});
  }
  close_scopes(interpreter, depth);
}

static Argument get_attribute(Interpreter *interpreter, const GraphNode *node) {
  const GraphValue *value = node->outputs.items[0];
  if (value->type->kind != TYPE_TENSOR)
    return NOTHING;
  Tensor *weight = weight_path(value, &interpreter->path)
                       ? weights_find(&interpreter->model->weights, interpreter->path.items)
                       : NULL;
  if (!weight)
    engine_fail("the graph uses the weight '%s', which is missing", buffer_text(&interpreter->path));
  return TENSOR(weight);
}

static Argument get_item(const GraphNode *node, const Argument *args) {
  if (node->inputs.count != 2 || args[0].type != IS_POINTER || args[1].type != IS_INTEGER)
    refuse(node, "it takes a list and an index");
  const TensorList *list = args[0].pointer;
  int64_t index = args[1].integer < 0 ? args[1].integer + (int64_t)list->count : args[1].integer;
  if (index < 0 || (size_t)index >= list->count)
    refuse(node, "the index is out of range");
  return TENSOR(list->items[index]);
}

static Argument evaluate(Interpreter *interpreter, const GraphNode *node, const Argument *args) {
  Argument result;
  size_t count = node->inputs.count;
  if (constant_argument(node->outputs.items[0], &result) ||
      evaluate_scalars(node->kind, args, count, &result))
    return result;
  if (node_is(node, "prim::GetAttr"))
    return get_attribute(interpreter, node);
  if (node_is(node, "aten::__getitem__"))
    return get_item(node, args);
  if (node_is(node, "aten::item") && count == 1 && args[0].type == IS_TENSOR)
    return NUMBER(tensor_item(args[0].tensor));
  const char *fault = scalar_fault(node->kind, args, count);
  if (fault)
    refuse(node, fault);
  const Op *op = op_named(node->kind);
  Error error;
  if (!op)
    refuse(node, "the engine has no such op for these inputs");
  if (!op_check_arguments(op, args, (int)count, &error))
    refuse(node, error.message);
  enter_scopes(interpreter, node->scope);
  return TENSOR(call_op(NULL, op, args, (int)count, NULL));
}

static void run_block(Interpreter *interpreter, const GraphBlock *block);

static void run_branch(Interpreter *interpreter, const GraphNode *node, const Argument *args) {
  if (node->inputs.count != 1 || args[0].type != IS_FLAG || node->blocks.count != 2)
    refuse(node, "it takes a condition and two blocks");
  const GraphBlock *block = node->blocks.items[args[0].integer ? 0 : 1];
  if (block_outputs(block)->count != node->outputs.count)
    refuse(node, "a block has another number of results");
  run_block(interpreter, block);
  for (size_t i = 0; i < node->outputs.count; i++)
    set_value(interpreter, node->outputs.items[i], interpreter->values[block_outputs(block)->items[i]->id]);
}

static void run_block(Interpreter *interpreter, const GraphBlock *block) {
  block_each (node, block) {
    Argument args[MAX_ARGUMENTS] = {0};
    if (node->inputs.count > MAX_ARGUMENTS || (node->outputs.count != 1 && !node_is(node, "prim::If")))
      refuse(node, "the engine has no op with so many inputs or outputs");
    for (size_t i = 0; i < node->inputs.count; i++)
      args[i] = interpreter->values[node->inputs.items[i]->id];
    size_t mark = temporaries_begin(interpreter->engine);
    if (node_is(node, "prim::If"))
      run_branch(interpreter, node, args);
    else
      set_value(interpreter, node->outputs.items[0], evaluate(interpreter, node, args));
    temporaries_end(interpreter->engine, mark, NULL, 0);
    vec_each (input, &node->inputs)
      if (--interpreter->uses_left[(*input)->id] == 0)
        clear_value(interpreter, (*input)->id);
  }
}

Argument interpreter_run(Interpreter *interpreter, const Argument *args, size_t count) {
  const Graph *graph = &interpreter->model->graph;
  const GraphValues *inputs = block_inputs(graph->body);
  size_t first = inputs->count > 0 && inputs->items[0]->type->kind == TYPE_OTHER;
  if (inputs->count != first + count || block_outputs(graph->body)->count != 1)
    engine_fail("the graph must have %zu input%s and one output", count, plural(count));
  for (size_t i = 0; i < count; i++)
    set_value(interpreter, inputs->items[first + i], args[i]);
  if (interpreter->root)
    vec_push(&interpreter->open, (OpenScope){NULL, module_scope_begin(interpreter->root)});
  run_block(interpreter, graph->body);
  close_scopes(interpreter, 0);

  Argument result = interpreter->values[block_outputs(graph->body)->items[0]->id];
  temporaries_end(interpreter->engine, temporaries_begin(interpreter->engine),
                  (Tensor *[]){tensor_of(result)}, 1);
  for (uint32_t id = 0; id < graph->values.count; id++)
    clear_value(interpreter, id);
  return result;
}

Tensor *interpreter_call(Interpreter *interpreter, Tensor *x) {
  Tensor *y = tensor_of(interpreter_run(interpreter, (Argument[]){TENSOR(x)}, 1));
  if (!y)
    engine_fail("the graph returns no tensor");
  return y;
}
