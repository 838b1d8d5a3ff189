#include "model/graph_print.h"

#include <float.h>
#include <stdio.h>

typedef Vec(const GraphNode *) Groups;

// The fewest digits that read back the same, with a point where the number would pass for an integer.
static void print_real(Buffer *out, double real) {
  char text[NUMBER_TEXT_SIZE];
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, real);
    if (strtod(text, NULL) == real)
      break;
  }
  buffer_printf(out, "%s%s", text, text[strspn(text, "-0123456789")] ? "" : ".");
}

static void print_string(Buffer *out, const char *text) {
  vec_push(out, '"');
  for (const char *p = text; *p; p++) {
    // Readers of logs take these two for an editor's marks.
    size_t mark = starts_with(p, BYTE_ORDER_MARK) ? 3 : starts_with(p, "\xC2\xA0") ? 2 : 0;
    if (mark) {
      for (size_t i = 0; i < mark; i++)
        buffer_printf(out, "\\%03o", (unsigned char)p[i]);
      p += mark - 1;
    } else if (*p == '\n' || *p == '\t') {
      buffer_add(out, *p == '\n' ? "\\n" : "\\t");
    } else if ((unsigned char)*p < ' ') {
      buffer_printf(out, "\\%03o", (unsigned char)*p);
    } else {
      buffer_printf(out, "%s%c", *p == '"' || *p == '\\' ? "\\" : "", *p);
    }
  }
  vec_push(out, '"');
}

void graph_print_attribute(Buffer *out, const GraphAttribute *attribute) {
  switch (attribute->kind) {
  case ATTRIBUTE_INT:
    buffer_printf(out, "%jd", (intmax_t)attribute->integer);
    break;
  case ATTRIBUTE_FLOAT:
    print_real(out, attribute->real);
    break;
  case ATTRIBUTE_STRING:
    print_string(out, attribute->text);
    break;
  case ATTRIBUTE_INTS:
    for (size_t i = 0; i < attribute->count; i++)
      buffer_printf(out, "%s%jd", i ? ", " : "[", (intmax_t)attribute->integers[i]);
    buffer_add(out, attribute->count ? "]" : "annotate(List[int], [])");
    break;
  case ATTRIBUTE_OTHER:
    buffer_add(out, attribute->text);
    break;
  }
}

void graph_print_attributes(Buffer *out, const GraphNode *node) {
  vec_each (attribute, &node->attributes) {
    buffer_printf(out, "%s%s=", attribute == node->attributes.items ? "" : ", ", attribute->name);
    graph_print_attribute(out, attribute);
  }
}

void graph_print_names(Buffer *out, const GraphValues *values) {
  for (size_t i = 0; i < values->count; i++)
    buffer_printf(out, "%s%%%s", i ? ", " : "", values->items[i]->name);
}

static void print_typed(Buffer *out, const GraphValues *values, const char *separator) {
  for (size_t i = 0; i < values->count; i++)
    buffer_printf(out, "%s%%%s : %s", i ? separator : "", values->items[i]->name,
                  values->items[i]->type->text);
}

static void print_node(Buffer *out, const GraphNode *node, Groups *groups) {
  print_typed(out, &node->outputs, ", ");
  buffer_printf(out, " = %s", node->kind);
  if (node_subgraph(node)) {
    buffer_printf(out, "_%zu", groups->count);
    vec_push(groups, node);
  }
  if (node->attributes.count > 0) {
    buffer_add(out, "[");
    graph_print_attributes(out, node);
    buffer_add(out, "]");
  }
  buffer_add(out, "(");
  graph_print_names(out, &node->inputs);
  buffer_add(out, node->scope ? "), scope: " : ")");
  buffer_add_printable(out, node->scope ? node->scope : "");
  buffer_add(out, node->source ? " # " : "");
  buffer_add_printable(out, node->source ? node->source : "");
  buffer_add(out, "\n");
}

static void print_block(Buffer *out, const GraphBlock *block, size_t indent, const char *ending,
                        Groups *groups) {
  block_each (node, block) {
    buffer_repeat(out, ' ', indent);
    print_node(out, node, groups);
    for (size_t i = 0; i < node->blocks.count && !node_subgraph(node); i++) {
      buffer_repeat(out, ' ', indent + 2);
      buffer_printf(out, "block%zu(", i);
      print_typed(out, block_inputs(node->blocks.items[i]), ", ");
      buffer_add(out, "):\n");
      print_block(out, node->blocks.items[i], indent + 4, "->", groups);
    }
  }
  buffer_repeat(out, ' ', indent);
  buffer_printf(out, "%s (", ending);
  graph_print_names(out, block_outputs(block));
  buffer_add(out, ")\n");
}

// The bodies of fusion groups follow the graph that calls them.
static void print_graph(Buffer *out, const GraphBlock *body) {
  Groups groups = {0};
  buffer_add(out, "graph(");
  print_typed(out, block_inputs(body), ",\n      ");
  buffer_add(out, "):\n");
  print_block(out, body, 2, "return", &groups);
  for (size_t i = 0; i < groups.count; i++) {
    buffer_printf(out, "with %s_%zu = ", groups.items[i]->kind, i);
    print_graph(out, node_subgraph(groups.items[i]));
  }
  vec_free(&groups);
}

void graph_print(Buffer *out, const Graph *graph) {
  print_graph(out, graph->body);
}
