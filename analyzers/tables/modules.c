#include "analyzers/tables/modules.h"

#include "model/results.h"

static const Column COLUMNS[MODULES_COLUMN_COUNT] = {
    {"module", COLUMN_TEXT, SHOWN},
    {"depth", COLUMN_INTEGER, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},
    {"forward_cpu_us", COLUMN_TIME, SHOWN},
    {"backward_cpu_us", COLUMN_TIME, SHOWN},
    {"forward_device_us", COLUMN_TIME, SHOWN},
    {"backward_device_us", COLUMN_TIME, SHOWN},
    {"frame", COLUMN_TEXT, EXTRA},
};

static void split(Cell *forward_and_backward, Cell total, Cell backward) {
  if (total.number == BLANK)
    return;
  forward_and_backward[0].number = total.number - or_zero(backward.number);
  forward_and_backward[1].number = or_zero(backward.number);
}

// Rows such as (idle) and (none) are no modules.
static bool is_module(const Cell *stack) {
  return stack[STACKS_STACK].text[0] != '(';
}

void tabulate_modules(const Table *stacks, Table *table) {
  table_add_columns(table, COLUMNS, MODULES_COLUMN_COUNT);
  for (size_t i = 0; i < stacks->row_count; i++) {
    const Cell *stack = table_row(stacks, i);
    if (!is_module(stack))
      continue;
    Cell *row = table_add_row(table);
    row[MODULES_PATH] = table_text(table, stack[STACKS_STACK].text);
    row[MODULES_FRAME] = table_text(table, stack[STACKS_FRAME].text);
    row[MODULES_DEPTH] = stack[STACKS_DEPTH];
    row[MODULES_CALLS] = stack[STACKS_CALLS];
    split(&row[MODULES_FORWARD_CPU], stack[STACKS_CPU_TOTAL], stack[STACKS_BACKWARD_CPU]);
    split(&row[MODULES_FORWARD_DEVICE], stack[STACKS_DEVICE_TOTAL], stack[STACKS_BACKWARD_DEVICE]);
  }
}
