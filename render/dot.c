#include "render/dot.h"

#include "model/graph_print.h"

// One line of a quoted label. Graphviz reads escapes such as \N, and entities such as &lt;, even there.
static void add_line(Buffer *out, const char *text) {
  enum { WIDEST = 120 };
  Buffer printable = {0};
  size_t length;
  buffer_add_printable(&printable, text);
  text_width(buffer_text(&printable), WIDEST, &length);
  for (const char *p = printable.items; p < printable.items + length; p++) {
    buffer_add(out, *p == '"' || *p == '\\' ? "\\" : "");
    buffer_append(out, *p == '&' ? "&amp;" : p, *p == '&' ? strlen("&amp;") : 1);
  }
  buffer_add(out, length < printable.count ? "...\\n" : "\\n");
  vec_free(&printable);
}

// Strides, gradients and devices would crowd the picture.
static void add_value_line(Buffer *out, const GraphValue *value) {
  const GraphType *type = value->type;
  Buffer line = {0};
  buffer_printf(&line, "%%%s : ", value->name);
  if (type->dtype && type->has_rank)
    add_tensor_type(&line, type->dtype, type->sizes.items, type->sizes.count);
  else
    buffer_add(&line, type->text);
  add_line(out, buffer_text(&line));
  vec_free(&line);
}

static void add_arrows_to(Buffer *out, const GraphNode *node) {
  vec_each (input, &node->inputs) {
    const GraphNode *from = (*input)->node;
    bool is_parameter = from == from->block->parameters;
    buffer_printf(out, "  %c%u -> n%u;\n", is_parameter ? 'v' : 'n', is_parameter ? (*input)->id : from->id,
                  node->id);
  }
}

static void add_box(Buffer *out, const GraphNode *node) {
  Buffer attributes = {0};
  buffer_printf(out, "  n%u [label=\"", node->id);
  add_line(out, node->kind);
  graph_print_attributes(&attributes, node);
  if (attributes.count > 0)
    add_line(out, buffer_text(&attributes));
  vec_each (output, &node->outputs)
    add_value_line(out, *output);
  if (node->scope)
    add_line(out, node->scope);
  bool is_plumbing = starts_with(node->kind, "prim::") && node->blocks.count == 0;
  buffer_add(out, is_plumbing ? "\", color=gray60, fontcolor=gray30];\n" : "\", style=filled];\n");
  vec_free(&attributes);
}

// Arrows come after all the boxes, since one inside a frame would pull both its ends into that frame.
static void add_block(Output *output, const GraphBlock *block, Buffer *arrows) {
  Buffer *out = &output->text;
  vec_each (input, block_inputs(block)) {
    buffer_printf(out, "  v%u [shape=ellipse, label=\"", (*input)->id);
    add_value_line(out, *input);
    buffer_add(out, "\"];\n");
    if (block->owner)
      buffer_printf(arrows, "  n%u -> v%u [style=dashed];\n", block->owner->id, (*input)->id);
  }
  block_each (node, block) {
    add_box(out, node);
    add_arrows_to(arrows, node);
    for (size_t i = 0; i < node->blocks.count; i++) {
      const GraphBlock *inner = node->blocks.items[i];
      buffer_printf(out, "  subgraph cluster_%u_%zu {\n", node->id, i);
      if (inner->is_subgraph)
        buffer_add(out, "  label=\"subgraph\";\n");
      else
        buffer_printf(out, "  label=\"block%zu\";\n", i);
      add_block(output, inner, arrows);
      buffer_add(out, "  }\n");
      buffer_printf(arrows, "  n%u -> n%u [style=dashed];\n", inner->results->id, node->id);
    }
    output_flush_if_full(output);
  }
  buffer_printf(out, "  n%u [shape=ellipse, label=\"return\"];\n", block->results->id);
  add_arrows_to(arrows, block->results);
}

void write_dot(Output *output, const Graph *graph) {
  Buffer arrows = {0};
  buffer_add(&output->text, "digraph {\n  fontname=Helvetica;\n"
                            "  node [shape=box, fontname=Helvetica, fontsize=10, fillcolor=lightblue];\n");
  add_block(output, graph->body, &arrows);
  buffer_printf(&output->text, "%s}\n", buffer_text(&arrows));
  vec_free(&arrows);
}
