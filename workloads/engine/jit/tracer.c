#include "workloads/engine/jit/tracer.h"

#include "workloads/engine/jit/simplify.h"

#include <assert.h>
#include <stdio.h>

typedef struct {
  Observer observer;
  TracedModel *model;
  Graph *graph;
  GraphValue *self;
  Notes *warnings;
  TensorList seen; // retained, so that no address stands for two tensors
  Pool addresses, paths;
  GraphValues value_of_tensor, value_of_path;
  Buffer scope;
  Vec(size_t) scope_lengths;
} Tracer;

static const GraphType *type_of(Graph *graph, const Tensor *tensor) {
  return graph_tensor_type(graph, graph_dtype_name(tensor->dtype), tensor->shape.sizes,
                           (size_t)tensor->shape.rank);
}

static GraphValue **slot_of(Tracer *tracer, Tensor *tensor) {
  uint32_t id = pool_intern(&tracer->addresses, &tensor, sizeof tensor);
  if (id == tracer->seen.count)
    vec_push(&tracer->seen, tensor_retain(tensor));
  vec_extend(&tracer->value_of_tensor, id + 1, NULL);
  return &tracer->value_of_tensor.items[id];
}

// A chain of prim::GetAttr from %self, one for each part of the path.
static GraphValue *get_attribute(Tracer *tracer, const char *path, const Tensor *tensor) {
  Graph *graph = tracer->graph;
  GraphValue *value = tracer->self;
  for (Slice rest = slice_of(path), part; slice_split(&rest, '.', &part);) {
    uint32_t id = pool_intern_slice(&tracer->paths, (Slice){path, part.end});
    vec_extend(&tracer->value_of_path, id + 1, NULL);
    if (!tracer->value_of_path.items[id]) {
      const char *name = pool_text(&tracer->paths, id) + (part.begin - path);
      GraphNode *node = graph_append(graph, graph->body, "prim::GetAttr");
      graph_set_attribute(graph, node,
                          (GraphAttribute){.name = "name", .kind = ATTRIBUTE_STRING, .text = name});
      node_add_input(node, value);
      tracer->value_of_path.items[id] = graph_add_output(
          graph, node, rest.begin ? graph_type(graph, "__torch__.Module") : type_of(graph, tensor), name);
    }
    value = tracer->value_of_path.items[id];
  }
  return value;
}

// A tensor that is neither an input, a result nor a parameter is kept with the weights.
static GraphValue *value_of(Tracer *tracer, Argument argument) {
  if (argument.type != IS_TENSOR)
    return argument_constant(tracer->graph, tracer->graph->body->results, argument);
  Tensor *tensor = argument.tensor;
  if (*slot_of(tracer, tensor))
    return *slot_of(tracer, tensor);
  if (!tracer->self)
    engine_fail("a traced function may use only its own inputs");
  Weights *weights = &tracer->model->weights;
  size_t i = 0;
  while (i < weights->list.count && weights->list.items[i].tensor != tensor)
    i++;
  if (i == weights->list.count) {
    char name[32];
    snprintf(name, sizeof name, "constant%zu", i);
    weights_add(weights, name, tensor);
  }
  GraphValue *value = get_attribute(tracer, weights->list.items[i].name, tensor);
  return *slot_of(tracer, tensor) = value;
}

static void note_op(Observer *observer, const Call *call, const TraceprofSite *site) {
  Tracer *tracer = (Tracer *)observer;
  Graph *graph = tracer->graph;
  if (!call) {
    if (tracer->warnings)
      notes_add(tracer->warnings,
                "a tensor's value was read while tracing, so whatever depends on it is frozen as it ran, "
                "and the graph may be wrong for other inputs; scripting keeps the branches");
    return;
  }
  if (op_named(call->op->name) != call->op)
    engine_fail("%s cannot stand in a graph", call->op->name);
  GraphValue *inputs[MAX_ARGUMENTS];
  for (int i = 0; i < call->arg_count; i++)
    inputs[i] = value_of(tracer, call->args[i]);
  GraphNode *node = graph_append(graph, graph->body, call->op->name);
  for (int i = 0; i < call->arg_count; i++)
    node_add_input(node, inputs[i]);
  node->scope = tracer->scope.count ? graph_text(graph, buffer_text(&tracer->scope)) : NULL;
  if (site) {
    Buffer source = {0};
    buffer_printf(&source, "%s:%d:0", site->file, site->line);
    node->source = graph_text(graph, buffer_text(&source));
    vec_free(&source);
  }
  GraphValue *output = graph_add_output(graph, node, type_of(graph, call->out[0]), NULL);
  *slot_of(tracer, call->out[0]) = output;
}

static void note_scope(Observer *observer, const char *label, const Module *module) {
  Tracer *tracer = (Tracer *)observer;
  Buffer *scope = &tracer->scope;
  if (!label && !module) {
    scope->count = tracer->scope_lengths.items[--tracer->scope_lengths.count];
    return;
  }
  vec_push(&tracer->scope_lengths, scope->count);
  if (module && !module->parent)
    return;
  buffer_printf(scope, "%s%s", scope->count ? "/" : "", label ? label : MODULE_SCOPE);
  if (module)
    module_path(module, scope);
}

static void ignore_computation(Observer *observer, const Call *call) {
  (void)observer, (void)call;
}

static void add_input(Tracer *tracer, const char *name, Argument argument) {
  static const char *const TYPES[] = {
      [IS_INTEGER] = "int", [IS_NUMBER] = "float", [IS_FLAG] = "bool", [IS_POINTER] = "Tensor[]"};
  assert(argument.type == IS_TENSOR || TYPES[argument.type]);
  Graph *graph = tracer->graph;
  GraphValue *input = graph_add_input(graph, graph->body,
                                      argument.type == IS_TENSOR ? type_of(graph, argument.tensor)
                                                                 : graph_type(graph, TYPES[argument.type]),
                                      name);
  if (argument.type == IS_TENSOR)
    *slot_of(tracer, argument.tensor) = input;
  else if (argument.type != IS_POINTER && tracer->warnings)
    notes_add(tracer->warnings, "the input '%s' is a number, which tracing freezes at the value that it had",
              name);
  const TensorList *list = argument.type == IS_POINTER ? argument.pointer : &(TensorList){0};
  for (size_t i = 0; i < list->count; i++) {
    GraphValue *index = graph_int(graph, graph->body->results, (int64_t)i);
    GraphNode *node = graph_append(graph, graph->body, "aten::__getitem__");
    node_add_input(node, input);
    node_add_input(node, index);
    GraphValue *item = graph_add_output(graph, node, type_of(graph, list->items[i]), NULL);
    *slot_of(tracer, list->items[i]) = item;
  }
}

void trace_function(TracedModel *model, Engine *engine, TracedCall call, Notes *warnings) {
  Graph *graph = &model->graph;
  graph_init(graph);
  Tracer tracer = {.observer = {note_op, ignore_computation, note_scope},
                   .model = model,
                   .graph = graph,
                   .warnings = warnings};
  if (call.self_type)
    tracer.self = graph_add_input(graph, graph->body, graph_type(graph, call.self_type), "self");
  for (size_t i = 0; i < call.count; i++)
    add_input(&tracer, call.names[i], call.args[i]);

  // Tracing leaves no mark on what runs after it, not even on dropout's draws.
  NO_GRAD(engine);
  RandomState random = random_save(engine);
  size_t mark = temporaries_begin(engine);
  engine->observer = &tracer.observer;
  Argument result = call.run(call.context);
  engine->observer = NULL;
  block_add_output(graph->body, value_of(&tracer, result));
  temporaries_end(engine, mark, NULL, 0);
  random_restore(engine, random);
  graph_remove_dead_code(graph);

  vec_each (tensor, &tracer.seen)
    tensor_release(*tensor);
  vec_free(&tracer.seen);
  vec_free(&tracer.value_of_tensor);
  vec_free(&tracer.value_of_path);
  vec_free(&tracer.scope);
  vec_free(&tracer.scope_lengths);
  pool_free(&tracer.addresses);
  pool_free(&tracer.paths);
}

typedef struct {
  Module *module;
  Tensor *example;
} Forward;

static Argument run_forward(void *context) {
  const Forward *forward = context;
  return TENSOR(apply(forward->module, forward->example));
}

void trace_module(TracedModel *model, Module *module, Tensor *example, Notes *warnings) {
  model->weights = module_weights(module);
  Buffer type = {0};
  buffer_printf(&type, "__torch__.%s", module->class_name);
  TracedCall call = {(const char *[]){"x"}, (Argument[]){TENSOR(example)}, 1,
                     run_forward,           &(Forward){module, example},   buffer_text(&type)};
  trace_function(model, module->engine, call, warnings);
  vec_free(&type);
}
