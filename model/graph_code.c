// A graph as Python: constants stand where they are used, and blocks become `if` and `for`.
#include "model/graph_print.h"

#include <ctype.h>

typedef struct {
  Buffer *out;
  const char **variables; // by value id, once it has one
  Pool taken;
  size_t suffixes, indent;
} Coder;

// x.1 becomes x where that is free, self.fc1.bias becomes self_fc1_bias, and 12 becomes _12.
static const char *variable_of(Coder *coder, const GraphValue *value) {
  if (coder->variables[value->id])
    return coder->variables[value->id];
  const char *dot = strrchr(value->name, '.'), *end = dot && is_digit(dot[1]) ? dot : strchr(value->name, 0);
  Buffer name = {0};
  buffer_add(&name, is_digit(*value->name) || end == value->name ? "_" : "");
  for (const char *p = value->name; p < end; p++)
    vec_push(&name, isalnum((unsigned char)*p) ? *p : (char)'_');
  for (size_t length = name.count; pool_find(&coder->taken, name.items, name.count) != NONE;) {
    name.count = length;
    buffer_printf(&name, "_%zu", ++coder->suffixes);
  }
  coder->variables[value->id] = pool_keep(&coder->taken, buffer_text(&name));
  vec_free(&name);
  return coder->variables[value->id];
}

static bool is_literal(const GraphNode *node) {
  return node_is(node, "prim::Constant") && node->outputs.count == 1 &&
         node->outputs.items[0]->type->kind != TYPE_TENSOR;
}

static void add_value(Coder *coder, const GraphValue *value) {
  const GraphAttribute *constant = value_constant(value);
  if (!is_literal(value->node))
    buffer_add(coder->out, variable_of(coder, value));
  else if (!constant)
    buffer_add(coder->out, "None");
  else if (value->type->kind == TYPE_BOOL)
    buffer_add(coder->out, constant->integer ? "True" : "False");
  else
    graph_print_attribute(coder->out, constant);
}

// Those of the values from position `first` on.
static void add_values(Coder *coder, const GraphValues *values, size_t first) {
  for (size_t i = first; i < values->count; i++) {
    buffer_add(coder->out, i > first ? ", " : "");
    add_value(coder, values->items[i]);
  }
}

static void start_line(Coder *coder, const char *text) {
  buffer_repeat(coder->out, ' ', 2 * coder->indent);
  buffer_add(coder->out, text);
}

static void add_assignment(Coder *coder, const GraphValues *targets, size_t first_target,
                           const GraphValues *values, size_t first_value) {
  if (first_target >= targets->count)
    return;
  start_line(coder, "");
  add_values(coder, targets, first_target);
  buffer_add(coder->out, " = ");
  add_values(coder, values, first_value);
  buffer_add(coder->out, "\n");
}

static void add_statements(Coder *coder, const GraphBlock *block);

// The indented body of a branch or a loop, which ends by assigning its results.
static void add_suite(Coder *coder, const GraphBlock *block, const GraphValues *targets, size_t first_target,
                      size_t first_result) {
  size_t start = coder->out->count;
  coder->indent++;
  add_statements(coder, block);
  add_assignment(coder, targets, first_target, block_outputs(block), first_result);
  if (coder->out->count == start)
    start_line(coder, "pass\n");
  coder->indent--;
}

static void add_if(Coder *coder, const GraphNode *node) {
  start_line(coder, "if ");
  add_values(coder, &node->inputs, 0);
  buffer_add(coder->out, ":\n");
  add_suite(coder, node->blocks.items[0], &node->outputs, 0, 0);
  start_line(coder, "else:\n");
  add_suite(coder, node->blocks.items[1], &node->outputs, 0, 0);
}

static void add_exit_unless(Coder *coder, const GraphValue *condition, const char *text) {
  const GraphAttribute *constant = value_constant(condition);
  if (constant && constant->integer)
    return;
  start_line(coder, "  if not ");
  add_value(coder, condition);
  buffer_add(coder->out, text);
}

// A loop takes a count, a condition and the carried values; its body takes a counter and those values, and
// gives the next condition and the next values.
static void add_loop(Coder *coder, const GraphNode *node) {
  const GraphBlock *body = node->blocks.items[0];
  add_assignment(coder, block_inputs(body), 1, &node->inputs, 2);
  start_line(coder, "for ");
  add_value(coder, block_inputs(body)->items[0]);
  buffer_add(coder->out, " in range(");
  add_value(coder, node->inputs.items[0]);
  buffer_add(coder->out, "):\n");
  add_exit_unless(coder, node->inputs.items[1], ": break\n");
  add_suite(coder, body, block_inputs(body), 1, 1);
  add_exit_unless(coder, block_outputs(body)->items[0], ": break\n");
  add_assignment(coder, &node->outputs, 0, block_inputs(body), 1);
}

static void add_callee(Coder *coder, const GraphNode *node) {
  const char *name = strstr(node->kind, "::");
  if (starts_with(node->kind, "aten::"))
    buffer_printf(coder->out, "torch.%s", name + 2);
  else if (name)
    buffer_printf(coder->out, "ops.%.*s.%s", (int)(name - node->kind), node->kind, name + 2);
  else
    buffer_add(coder->out, node->kind);
}

static void add_expression(Coder *coder, const GraphNode *node) {
  const GraphAttribute *name = node_attribute(node, "name");
  const GraphValues *inputs = &node->inputs;
  const char *closing = ")";
  size_t first = 0;
  if (name && name->text && inputs->count > 0 &&
      (node_is(node, "prim::GetAttr") || node_is(node, "prim::CallMethod"))) {
    add_value(coder, inputs->items[first++]);
    closing = node_is(node, "prim::GetAttr") ? "" : ")";
    buffer_printf(coder->out, ".%s%s", name->text, *closing ? "(" : "");
  } else if (node_is(node, "aten::__getitem__") && inputs->count == 2) {
    add_value(coder, inputs->items[first++]);
    buffer_add(coder->out, "[");
    closing = "]";
  } else if (node_is(node, "prim::ListConstruct")) {
    buffer_add(coder->out, "[");
    closing = "]";
  } else if (node_is(node, "prim::TupleConstruct")) {
    buffer_add(coder->out, "(");
    closing = inputs->count == 1 ? ",)" : ")";
  } else {
    add_callee(coder, node);
    buffer_add(coder->out, "(");
  }
  add_values(coder, inputs, first);
  if (first == 0 && node->attributes.count > 0) {
    buffer_add(coder->out, inputs->count ? ", " : "");
    graph_print_attributes(coder->out, node);
  }
  buffer_add(coder->out, closing);
}

// Any other node with blocks, such as a fusion group, shows them as the body of a `with`.
static void add_with(Coder *coder, const GraphNode *node) {
  vec_each (block, &node->blocks) {
    start_line(coder, "with ");
    add_expression(coder, node);
    buffer_add(coder->out, block_inputs(*block)->count ? " as (" : "");
    add_values(coder, block_inputs(*block), 0);
    buffer_add(coder->out, block_inputs(*block)->count ? "):\n" : ":\n");
    add_suite(coder, *block, &node->outputs, 0, 0);
  }
}

static void add_statements(Coder *coder, const GraphBlock *block) {
  block_each (node, block) {
    if (node_is(node, "prim::If") && node->blocks.count == 2) {
      add_if(coder, node);
    } else if (node_is(node, "prim::Loop") && node->blocks.count == 1 && node->inputs.count >= 2 &&
               block_inputs(node->blocks.items[0])->count && block_outputs(node->blocks.items[0])->count) {
      add_loop(coder, node);
    } else if (node->blocks.count > 0) {
      add_with(coder, node);
    } else if (!is_literal(node)) {
      start_line(coder, "");
      add_values(coder, &node->outputs, 0);
      buffer_add(coder->out, node->outputs.count ? " = " : "");
      add_expression(coder, node);
      buffer_add(coder->out, "\n");
    }
  }
}

static void add_annotation(Buffer *out, const GraphType *type) {
  const char *class_name = starts_with(type->text, "__torch__.") ? strrchr(type->text, '.') + 1 : type->text;
  if (type->kind == TYPE_LIST)
    buffer_printf(out, "List[%.*s]", (int)(strlen(type->text) - strlen("[]")), type->text);
  else
    buffer_add(out, type->kind == TYPE_TENSOR ? "Tensor" : class_name);
}

void graph_print_code(Buffer *out, const Graph *graph, const char *function_name) {
  Coder coder = {.out = out, .variables = NEW_ZEROED(const char *, graph->values.count + 1), .indent = 1};
  const GraphValues *results = block_outputs(graph->body);
  buffer_printf(out, "def %s(", function_name);
  vec_each (input, block_inputs(graph->body)) {
    buffer_printf(out, "%s%s: ", (*input)->position ? ",\n    " : "", variable_of(&coder, *input));
    add_annotation(out, (*input)->type);
  }
  buffer_add(out, results->count == 1 ? ") -> " : ")");
  if (results->count == 1)
    add_annotation(out, results->items[0]->type);
  buffer_add(out, ":\n");
  add_statements(&coder, graph->body);
  start_line(&coder, results->count ? "return " : "return None");
  add_values(&coder, results, 0);
  buffer_add(out, "\n");
  free(coder.variables);
  pool_free(&coder.taken);
}
