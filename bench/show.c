#include "bench/show.h"

#include "cli/messages.h"
#include "model/graph_print.h"
#include "workloads/engine/jit/traced_model.h"

#include <math.h>
#include <stdio.h>

static const char *schema_type(const GraphValue *value) {
  return value->type->kind == TYPE_TENSOR ? "Tensor" : value->type->text;
}

static void add_schemas(Buffer *out, const Graph *graph, const char *function_name) {
  const GraphValues *inputs = block_inputs(graph->body);
  buffer_printf(out, "%s(", function_name);
  vec_each (input, inputs)
    buffer_printf(out, "%s%s %s", input == inputs->items ? "" : ", ", schema_type(*input), (*input)->name);
  buffer_printf(out, ") -> %s\n", schema_type(block_outputs(graph->body)->items[0]));
  Pool schemas = {0};
  graph_each (node, graph) // arithmetic on plain numbers has the same kinds, but is no op
    if (node_schema(node) && node->outputs.items[0]->type->kind == TYPE_TENSOR)
      pool_intern_text(&schemas, node_schema(node));
  vec_each (schema, &schemas.entries)
    buffer_printf(out, "%s\n", schema->bytes);
  pool_free(&schemas);
}

void show_graph_text(const Graph *graph, const char *function_name, const BenchOptions *options) {
  Buffer text = {0};
  if (options->prints_schemas)
    add_schemas(&text, graph, function_name);
  if (options->prints_code)
    graph_print_code(&text, graph, function_name);
  if (!options->prints_schemas && !options->prints_code)
    graph_print(&text, graph);
  fputs(buffer_text(&text), stdout);
  vec_free(&text);
}

// What JSON lacks is spelled as Python's json module spells it.
static void print_number(double value, int digits) {
  if (isfinite(value))
    printf("%.*g", digits, value);
  else
    fputs(isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity", stdout);
}

static const float *print_values(const float *values, Shape shape, int axis) {
  if (axis == shape.rank)
    return print_number(*values, 7), values + 1;
  putchar('[');
  for (int64_t i = 0; i < shape.sizes[axis]; i++) {
    fputs(i ? ", " : "", stdout);
    values = print_values(values, shape, axis + 1);
  }
  putchar(']');
  return values;
}

static void print_value(Argument value) {
  if (value.type == IS_TENSOR) {
    float *values = tensor_floats(value.tensor);
    print_values(values, value.tensor->shape, 0);
    free(values);
  } else if (value.type == IS_POINTER) {
    const TensorList *list = value.pointer;
    putchar('[');
    for (size_t i = 0; i < list->count; i++) {
      fputs(i ? ", " : "", stdout);
      print_value(TENSOR(list->items[i]));
    }
    putchar(']');
  } else if (value.type == IS_INTEGER) {
    printf("%jd", (intmax_t)value.integer);
  } else if (value.type == IS_NUMBER) {
    print_number(value.number, 15);
  } else {
    fputs(value.type != IS_FLAG ? "null" : value.integer ? "true" : "false", stdout);
  }
}

void show_value(Argument value) {
  print_value(value);
  putchar('\n');
}

void show_warnings(Notes *warnings) {
  for (uint32_t i = 0; i < pool_count(warnings); i++)
    say("warning", pool_text(warnings, i));
  pool_free(warnings);
}
