// Stacks as nodes of a tree. A node comes after its parent, and node 0 is the empty stack.
#pragma once

#include "base/pool.h"

typedef struct {
  uint32_t parent, name, depth;
} StackNode;

typedef struct {
  Vec(StackNode) nodes;
  Pool names, index;
} StackTree;

enum { EMPTY_STACK = 0 };

void stack_tree_init(StackTree *tree);
void stack_tree_free(StackTree *tree);

// The stack `parent` with one more frame, whose name is an id in `names`.
uint32_t stack_tree_child(StackTree *tree, uint32_t parent, uint32_t name);
// The node for frames joined by `;`.
uint32_t stack_tree_parse(StackTree *tree, const char *path);

static inline const char *stack_tree_frame(const StackTree *tree, uint32_t node) {
  return pool_text(&tree->names, tree->nodes.items[node].name);
}

// Replaces `out` with the innermost `frame_count` frames, root first, joined by `;`, or "(none)".
const char *stack_tree_text(const StackTree *tree, uint32_t node, size_t frame_count, Buffer *out);
// Appends a name as a frame, which can hold no `;`.
void add_frame_name(Buffer *out, const char *name);
void add_frame_character(Buffer *out, char c);
