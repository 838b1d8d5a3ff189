#include "render/flame_graph.h"

#include "model/stack_tree.h"

enum { WIDTH = 1200, MARGIN = 10, HEADER = 52, ROW = 17, CHARACTER = 7 };

static const double NARROWEST = 0.3; // pixels

void write_folded_stacks(Output *output, const Table *table, size_t weight) {
  // Rounding the running total, not each line, keeps thousands of short stacks from vanishing.
  int64_t total = 0, written = 0;
  for (size_t i = 0; i < table->row_count; i++) {
    add_to(&total, or_zero(table_row(table, i)[weight].number));
    int64_t microseconds = scaled(total, 1, 1000) - written;
    if (microseconds <= 0)
      continue;
    written += microseconds;
    buffer_add_printable(&output->text, table_row(table, i)[0].text);
    buffer_printf(&output->text, " %jd\n", (intmax_t)microseconds);
    output_flush_if_full(output);
  }
}

typedef struct {
  double after, before; // totals
  double width;         // in time: what is gone still takes room
  double left, next_child;
} Box;

static Box *measure(StackTree *tree, const Table *table, FlameGraph graph) {
  Vec(Box) boxes = {0};
  vec_push(&boxes, (Box){0});
  for (size_t i = 0; i < table->row_count; i++) {
    const Cell *row = table_row(table, i);
    uint32_t node = stack_tree_parse(tree, row[0].text);
    vec_extend(&boxes, tree->nodes.count, (Box){0});
    Box *box = &boxes.items[node];
    box->after += (double)max_i64(row[graph.weight].number, 0);
    box->before += graph.before == SIZE_MAX ? 0 : (double)max_i64(row[graph.before].number, 0);
    box->width = fmax(box->after, box->before);
  }
  for (size_t node = boxes.count; node-- > 1;) {
    Box *parent = &boxes.items[tree->nodes.items[node].parent];
    parent->after += boxes.items[node].after;
    parent->before += boxes.items[node].before;
    parent->width += boxes.items[node].width;
  }
  for (size_t node = 1; node < boxes.count; node++) {
    Box *box = &boxes.items[node], *parent = &boxes.items[tree->nodes.items[node].parent];
    box->left = box->next_child = parent->next_child;
    parent->next_child += box->width;
  }
  return boxes.items;
}

// Orange and blue stay apart without colour vision.
static void add_colour(Buffer *out, const char *name, const Box *box, bool is_differential) {
  if (!is_differential) {
    uint32_t hash = hash_bytes(name, strlen(name));
    buffer_printf(out, "rgb(%u,%u,%u)", 235 + hash % 20, 150 + (hash >> 8) % 70, 80 + (hash >> 16) % 40);
    return;
  }
  double change = (box->after - box->before) / fmax(fmax(box->after, box->before), 1),
         strength = sqrt(fabs(change));
  buffer_printf(out, "rgb(%.0f,%.0f,%.0f)", 228 + strength * (change > 0 ? 20 : -128),
                228 - strength * (change > 0 ? 88 : 58), 228 + strength * (change > 0 ? -168 : 17));
}

static void add_box(Buffer *out, const char *name, const Box *box, const Box *all, uint32_t depth,
                    bool is_differential) {
  double scale = (WIDTH - 2 * MARGIN) / all->width, x = MARGIN + box->left * scale,
         width = box->width * scale;
  uint32_t y = HEADER + depth * ROW;
  buffer_add(out, "<g><title>");
  add_xml_text(out, name);
  if (is_differential)
    buffer_printf(out, ": %.1f us to %.1f us (%+.1f us)", box->before / 1000, box->after / 1000,
                  (box->after - box->before) / 1000);
  else
    buffer_printf(out, ": %.1f us (%.2f%%)", box->after / 1000, 100 * box->after / all->after);
  buffer_printf(out, "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"", x, y,
                width, ROW - 1);
  add_colour(out, name, box, is_differential);
  buffer_add(out, "\"/>");
  size_t room = (size_t)(width / CHARACTER), bytes;
  if (room > 3) {
    bool is_cut = text_width(name, SIZE_MAX, NULL) >= room;
    text_width(name, room - (is_cut ? 2 : 1), &bytes);
    Buffer label = {0};
    buffer_printf(&label, "%.*s%s", (int)bytes, name, is_cut ? "\xE2\x80\xA6" : "");
    buffer_printf(out, "<text x=\"%.2f\" y=\"%u\">", x + 3, y + ROW - 5);
    add_xml_text(out, buffer_text(&label));
    buffer_add(out, "</text>");
    vec_free(&label);
  }
  buffer_add(out, "</g>\n");
}

void write_flame_graph(Output *output, const Table *table, FlameGraph graph) {
  Buffer *out = &output->text;
  StackTree tree;
  stack_tree_init(&tree);
  Box *boxes = measure(&tree, table, graph);
  double least = fmax(boxes[0].width * NARROWEST / WIDTH, 1);
  bool is_differential = graph.before != SIZE_MAX;
  int64_t depth = 0;
  for (uint32_t node = 0; node < tree.nodes.count; node++)
    depth = boxes[node].width >= least ? max_i64(depth, tree.nodes.items[node].depth) : depth;
  int height = HEADER + ((int)depth + 1) * ROW + MARGIN;
  buffer_printf(
      out,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
      "font-family=\"monospace\" font-size=\"11.5\">\n"
      "<style>g:hover rect{stroke:#000}</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
      "<text x=\"%d\" y=\"22\" font-size=\"15\" font-family=\"sans-serif\">",
      WIDTH, height, WIDTH, height, MARGIN);
  add_xml_text(out, graph.title);
  buffer_printf(out,
                "</text>\n<text x=\"%d\" y=\"41\" fill=\"#555\" font-family=\"sans-serif\">%s Point at a "
                "frame for its figures.</text>\n",
                MARGIN,
                is_differential ? "Orange got slower and blue faster; width is the larger of the two times."
                                : "Width is time; callees are under their callers.");
  for (uint32_t node = 0; node < tree.nodes.count; node++) {
    if (boxes[node].width >= least)
      add_box(out, node ? stack_tree_frame(&tree, node) : "all", &boxes[node], &boxes[0],
              tree.nodes.items[node].depth, is_differential);
    output_flush_if_full(output);
  }
  buffer_add(out, "</svg>\n");
  free(boxes);
  stack_tree_free(&tree);
}
