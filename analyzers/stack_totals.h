// Figures for each stack, over any number of traces: the counting behind stacks, and diff by stack.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/stack_tree.h"

typedef enum {
  AMOUNT_CPU,
  AMOUNT_DEVICE,
  AMOUNT_BACKWARD_CPU,
  AMOUNT_BACKWARD_DEVICE,
  AMOUNT_WALL,
  AMOUNT_ALLOCATED, // bytes, less those freed
  AMOUNT_COUNT
} Amount;

typedef struct {
  int64_t calls;
  int64_t self[AMOUNT_COUNT], total[AMOUNT_COUNT];
  bool is_used; // it or a stack under it has a selected event
} StackFigures;

typedef struct {
  StackTree tree;
  Vec(StackFigures) figures; // by node; the totals of EMPTY_STACK are its own, not the whole tree's
  bool has_device, has_memory;
} StackTotals;

typedef struct {
  StackMode mode;
  size_t depth; // deeper frames count for their ancestor; 0 for no limit
  bool wall, memory;
} StackCounting;

void stack_totals_init(StackTotals *totals);
void stack_totals_free(StackTotals *totals);
void stack_totals_needs(StackCounting counting, TraceNeeds *needs);
bool stack_totals_add(StackTotals *totals, Timeline *timeline, StackCounting counting, Error *error);
// Works out `total` and `is_used`, once all traces are added.
void stack_totals_finish(StackTotals *totals);
