#include "model/stack_tree.h"

void stack_tree_init(StackTree *tree) {
  *tree = (StackTree){0};
  vec_push(&tree->nodes, (StackNode){EMPTY_STACK, pool_intern_text(&tree->names, "(none)"), 0});
}

void stack_tree_free(StackTree *tree) {
  vec_free(&tree->nodes);
  pool_free(&tree->names);
  pool_free(&tree->index);
}

uint32_t stack_tree_child(StackTree *tree, uint32_t parent, uint32_t name) {
  uint64_t key = pair_of_ids(parent, name);
  uint32_t node = pool_intern(&tree->index, &key, sizeof key) + 1;
  if (node == tree->nodes.count)
    vec_push(&tree->nodes, (StackNode){parent, name, tree->nodes.items[parent].depth + 1});
  return node;
}

uint32_t stack_tree_parse(StackTree *tree, const char *path) {
  uint32_t node = EMPTY_STACK;
  for (Slice rest = slice_of(path), frame; slice_split(&rest, ';', &frame);)
    node = stack_tree_child(tree, node, pool_intern_slice(&tree->names, frame));
  return node;
}

const char *stack_tree_text(const StackTree *tree, uint32_t node, size_t frame_count, Buffer *out) {
  Vec(uint32_t) path = {0};
  do
    vec_push(&path, node);
  while ((node = tree->nodes.items[node].parent) != EMPTY_STACK && path.count < frame_count);
  out->count = 0;
  while (path.count > 0) {
    buffer_add(out, stack_tree_frame(tree, path.items[--path.count]));
    buffer_repeat(out, ';', path.count > 0);
  }
  vec_free(&path);
  return buffer_text(out);
}

// A full-width semicolon reads the same, and keeps two names apart.
void add_frame_character(Buffer *out, char c) {
  if (c == ';')
    buffer_add(out, "\xEF\xBC\x9B");
  else
    vec_push(out, c);
}

void add_frame_name(Buffer *out, const char *name) {
  for (; *name; name++)
    add_frame_character(out, *name);
}
