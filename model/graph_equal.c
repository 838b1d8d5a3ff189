#include "model/graph.h"

#include <math.h>

static bool attributes_equal(const GraphAttribute *a, const GraphAttribute *b) {
  if (!b || a->kind != b->kind)
    return false;
  switch (a->kind) {
  case ATTRIBUTE_INT:
    return a->integer == b->integer;
  case ATTRIBUTE_FLOAT:
    return a->real == b->real || (isnan(a->real) && isnan(b->real));
  case ATTRIBUTE_INTS:
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->integers, b->integers, a->count * sizeof *a->integers) == 0);
  default:
    return compare_text(a->text, b->text) == 0;
  }
}

// `twins` holds the second graph's value for each of the first's that has been defined so far.
static bool blocks_equal(const GraphBlock *a, const GraphBlock *b, const GraphValue **twins);

static bool nodes_equal(const GraphNode *a, const GraphNode *b, const GraphValue **twins) {
  bool equal = node_is(a, b->kind) && compare_text(a->scope, b->scope) == 0 &&
               compare_text(a->source, b->source) == 0 && a->inputs.count == b->inputs.count &&
               a->outputs.count == b->outputs.count && a->attributes.count == b->attributes.count &&
               a->blocks.count == b->blocks.count;
  for (size_t i = 0; equal && i < a->inputs.count; i++)
    equal = twins[a->inputs.items[i]->id] == b->inputs.items[i];
  for (size_t i = 0; equal && i < a->attributes.count; i++)
    equal = attributes_equal(&a->attributes.items[i], node_attribute(b, a->attributes.items[i].name));
  for (size_t i = 0; equal && i < a->blocks.count; i++)
    equal = blocks_equal(a->blocks.items[i], b->blocks.items[i], twins);
  for (size_t i = 0; equal && i < a->outputs.count; i++) {
    twins[a->outputs.items[i]->id] = b->outputs.items[i];
    equal = strcmp(a->outputs.items[i]->type->text, b->outputs.items[i]->type->text) == 0;
  }
  return equal;
}

static bool blocks_equal(const GraphBlock *a, const GraphBlock *b, const GraphValue **twins) {
  if (a->is_subgraph != b->is_subgraph || !nodes_equal(a->parameters, b->parameters, twins))
    return false;
  const GraphNode *ours = a->first, *theirs = b->first;
  for (; ours && theirs; ours = ours->next, theirs = theirs->next)
    if (!nodes_equal(ours, theirs, twins))
      return false;
  return !ours && !theirs && nodes_equal(a->results, b->results, twins);
}

bool graph_equal(const Graph *a, const Graph *b) {
  const GraphValue **twins = NEW_ZEROED(const GraphValue *, a->values.count + 1);
  bool equal = blocks_equal(a->body, b->body, twins);
  free(twins);
  return equal;
}
