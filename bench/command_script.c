// tracebench script: compiles a function or a module, and runs or traces it on inputs written in JSON.
#include "bench/saved_model.h"
#include "bench/setup.h"
#include "bench/show.h"
#include "cli/messages.h"
#include "model/limits.h"
#include "parsers/input/source.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/script/script.h"
#include "workloads/engine/jit/tracer.h"

typedef struct {
  Setup setup;
  TracedModel script;
  Buffer name;
  Interpreter *interpreter;
  Vec(Argument) args;
  Strings names;
  Vec(TensorList *) lists;
} Invocation;

typedef Vec(float) Floats;

static bool gather_values(const json_t *json, Shape shape, int axis, Floats *values) {
  if (axis == shape.rank) {
    vec_push(values, (float)json_number_value(json));
    return json_is_number(json);
  }
  bool is_even = (int64_t)json_array_size(json) == shape.sizes[axis] && shape.sizes[axis] > 0;
  for (size_t i = 0; i < json_array_size(json) && is_even; i++)
    is_even = gather_values(json_array_get(json, i), shape, axis + 1, values);
  return is_even;
}

// NULL unless it is a number, or arrays of numbers with equal lengths.
static Tensor *tensor_of_json(Engine *engine, const json_t *json) {
  Shape shape = {0};
  for (const json_t *first = json; json_is_array(first) && shape.rank < MAX_RANK;
       first = json_array_get(first, 0))
    shape.sizes[shape.rank++] = (int64_t)json_array_size(first);
  Floats values = {0};
  Tensor *tensor =
      gather_values(json, shape, 0, &values) ? tensor_from_host(engine, FLOAT32, shape, values.items) : NULL;
  vec_free(&values);
  return tensor;
}

// NOTHING if it does not fit the type.
static Argument argument_of_json(Invocation *call, const json_t *json, TypeKind kind) {
  if (kind == TYPE_TENSOR)
    return TENSOR(tensor_of_json(call->setup.engine, json));
  if (kind == TYPE_BOOL)
    return json_is_boolean(json) ? FLAG(json_is_true(json)) : NOTHING;
  if (kind != TYPE_LIST)
    return json_is_integer(json) && kind != TYPE_FLOAT ? INTEGER(json_integer_value(json))
           : json_is_number(json) && kind != TYPE_INT  ? NUMBER(json_number_value(json))
                                                       : NOTHING;
  TensorList *list = NEW_ZEROED(TensorList, 1);
  vec_push(&call->lists, list);
  for (size_t i = 0; i < json_array_size(json); i++) {
    vec_push(list, tensor_of_json(call->setup.engine, json_array_get(json, i)));
    if (!vec_last(list))
      return NOTHING;
  }
  return json_is_array(json) ? (Argument){IS_POINTER, .pointer = list} : NOTHING;
}

// NULL unless the script is a method.
static const char *self_type(const Invocation *call) {
  const GraphValues *inputs = block_inputs(call->script.graph.body);
  return inputs->count > 0 && inputs->items[0]->type->kind == TYPE_OTHER ? inputs->items[0]->type->text
                                                                         : NULL;
}

static bool read_inputs(Invocation *call, const char *text, Error *error) {
  const GraphValues *all_inputs = block_inputs(call->script.graph.body);
  const GraphValues *inputs =
      self_type(call) ? &(GraphValues){all_inputs->items + 1, all_inputs->count - 1, 0} : all_inputs;
  Buffer wrapped = {0};
  buffer_printf(&wrapped, "[%s]", text);
  json_t *all = json_loads(buffer_text(&wrapped), 0, NULL), *only = json_array_get(all, 0);
  vec_free(&wrapped);
  // The inputs may stand in brackets of their own.
  const json_t *values = inputs->count > 1 && json_array_size(all) == 1 ? only : all;
  bool is_read =
      (all && json_array_size(values) == inputs->count) ||
      fail(error, "the function takes %zu input%s, in JSON with commas between, such as '[1, 2], 0.5'",
           inputs->count, plural(inputs->count));
  for (size_t i = 0; i < inputs->count && is_read; i++) {
    vec_push(&call->names, inputs->items[i]->name);
    vec_push(&call->args, argument_of_json(call, json_array_get(values, i), inputs->items[i]->type->kind));
    is_read = vec_last(&call->args).type != IS_NONE ||
              fail(error, "input %zu must be of type %s", i + 1, inputs->items[i]->type->text);
  }
  json_decref(all);
  return is_read;
}

static Argument invoke(void *context) {
  Invocation *call = context;
  return interpreter_run(call->interpreter, call->args.items, call->args.count);
}

static void show(Invocation *call, Graph *graph, const BenchOptions *options) {
  if (options->is_optimized)
    graph_optimize(graph);
  show_graph_text(graph, buffer_text(&call->name), options);
}

static bool find_weights(Invocation *call, const BenchOptions *options, Error *error) {
  if (options->weights_path)
    return model_load_weights(&call->script, options->weights_path, call->setup.engine, error);
  traced_model_draw_weights(&call->script, call->setup.engine);
  if (call->script.weights.list.count > 0 && options->run_inputs && !options->quiet)
    say("note", "the weights are random; --weights takes a state_dict in a safetensors file");
  return true;
}

static bool run_or_trace(Invocation *call, const BenchOptions *options, Error *error) {
  if (!setup_open_engine(&call->setup, options, true, error) ||
      !read_inputs(call, options->run_inputs ? options->run_inputs : options->trace_inputs, error) ||
      !find_weights(call, options, error))
    return false;
  if (options->trace_inputs && block_outputs(call->script.graph.body)->items[0]->type->kind == TYPE_LIST)
    return fail(error, "a function that returns a list can be scripted, but not traced");
  if (options->run_inputs && options->is_optimized)
    graph_optimize(&call->script.graph);
  call->interpreter = interpreter_new(&call->script, call->setup.engine, NULL);
  if (options->run_inputs) {
    show_value(invoke(call));
    return true;
  }
  TracedModel traced = {0};
  Notes warnings = {0};
  vec_each (weight, &call->script.weights.list)
    weights_add(&traced.weights, weight->name, weight->tensor);
  trace_function(
      &traced, call->setup.engine,
      (TracedCall){call->names.items, call->args.items, call->args.count, invoke, call, self_type(call)},
      &warnings);
  show_warnings(&warnings);
  show(call, &traced.graph, options);
  traced_model_free(&traced);
  return true;
}

static bool compile(Invocation *call, const BenchOptions *options, Error *error) {
  Source source;
  Slice text;
  bool is_read =
      source_open(&source, options->subject, NULL, error) && source_peek(&source, 4 * MIB, &text, error);
  if (!is_read)
    error_locate(error, options->subject);
  bool is_compiled = is_read && script_compile_named(text, options->subject, options->function,
                                                     &call->script.graph, &call->name, error);
  source_close(&source);
  return is_compiled;
}

bool show_script(const BenchOptions *options, Error *error) {
  Invocation call = {0};
  bool succeeded =
      (!(options->run_inputs && options->trace_inputs) || fail(error, "give --run or --trace, not both")) &&
      compile(&call, options, error);
  if (succeeded && (options->run_inputs || options->trace_inputs))
    succeeded = run_or_trace(&call, options, error);
  else if (succeeded)
    show(&call, &call.script.graph, options);
  vec_each (list, &call.lists) {
    vec_free(*list);
    free(*list);
  }
  vec_free(&call.lists);
  vec_free(&call.args);
  vec_free(&call.names);
  vec_free(&call.name);
  interpreter_free(call.interpreter);
  traced_model_free(&call.script);
  setup_close(&call.setup);
  return succeeded;
}
