#include "render/module_tree.h"

#include "model/report.h"
#include "model/results.h"
#include "render/html.h"

// So many rows are unfolded at first, if whole levels allow it.
enum { MOST_OPEN_ROWS = 24, DEEPEST_OPEN = 8 };

typedef struct {
  const Table *modules;
  bool has_device, has_backward;
  double scale, least; // a module with less time is left out
  int64_t open_depth;
} Tree;

static double time_in(const Cell *module, size_t column) {
  return (double)or_zero(module[column].number);
}

// Its column of backward time is the next.
static size_t forward_column(const Tree *tree) {
  return tree->has_device ? MODULES_FORWARD_DEVICE : MODULES_FORWARD_CPU;
}

static double time_of(const Tree *tree, const Cell *module) {
  return time_in(module, forward_column(tree)) + time_in(module, forward_column(tree) + 1);
}

static int64_t find_open_depth(const Table *modules) {
  size_t at_depth[DEEPEST_OPEN + 2] = {0};
  for (size_t row = 0; row < modules->row_count; row++)
    at_depth[min_i64(table_row(modules, row)[MODULES_DEPTH].number, DEEPEST_OPEN + 1)]++;
  int64_t depth = 1;
  for (size_t rows = at_depth[1]; depth < DEEPEST_OPEN && (rows += at_depth[depth + 1]) <= MOST_OPEN_ROWS;)
    depth++;
  return depth;
}

static void add_times(Buffer *out, const Tree *tree, const Cell *module, size_t forward) {
  for (size_t column = forward; column <= forward + tree->has_backward; column++) {
    buffer_add(out, "<td>");
    if (time_in(module, column) > 0)
      add_duration(out, time_in(module, column));
  }
}

static void add_module(Buffer *out, const Tree *tree, const Cell *module, bool has_children) {
  int64_t depth = module[MODULES_DEPTH].number;
  buffer_printf(out, "<tr style=--depth:%jd%s><td class=text>", (intmax_t)depth,
                depth > tree->open_depth ? " hidden" : "");
  if (has_children)
    buffer_printf(out, "<button aria-expanded=%s>", depth < tree->open_depth ? "true" : "false");
  add_label(out, module[MODULES_FRAME].text);
  buffer_printf(out, "%s<td class=split><i class=forward style=width:%.1f%%></i>",
                has_children ? "</button>" : "",
                css_percent(time_in(module, forward_column(tree)), tree->scale));
  if (tree->has_backward)
    buffer_printf(out, "<i class=backward style=width:%.1f%%></i>",
                  css_percent(time_in(module, forward_column(tree) + 1), tree->scale));
  if (tree->has_device)
    add_times(out, tree, module, MODULES_FORWARD_DEVICE);
  add_times(out, tree, module, MODULES_FORWARD_CPU);
  buffer_add(out, "<td>");
  add_number_cell(out, COLUMN_COUNT, module[MODULES_CALLS], '.');
  buffer_add(out, "\n");
}

// Returns how many there are. Siblings come largest first, so the next row tells whether any child stays.
static size_t add_modules(Buffer *out, const Tree *tree) {
  size_t count = 0;
  for (size_t row = 0; row < tree->modules->row_count; row++) {
    const Cell *module = table_row(tree->modules, row),
               *next = row + 1 < tree->modules->row_count ? table_row(tree->modules, row + 1) : module;
    if (time_of(tree, module) < tree->least)
      continue;
    add_module(out, tree, module,
               next[MODULES_DEPTH].number > module[MODULES_DEPTH].number &&
                   time_of(tree, next) >= tree->least);
    count++;
  }
  return count;
}

static void add_time_headers(Buffer *out, const Tree *tree, const char *place) {
  buffer_printf(out, "<th>%s forward", place);
  if (tree->has_backward)
    buffer_printf(out, "<th>%s backward", place);
}

void add_module_tree(Buffer *out, const Table *modules, size_t most_bytes) {
  Tree tree = {modules, table_sum(modules, MODULES_FORWARD_DEVICE) > 0,
               table_sum(modules, MODULES_BACKWARD_CPU) > 0, .open_depth = find_open_depth(modules)};
  for (size_t row = 0; row < modules->row_count; row++)
    tree.scale = fmax(tree.scale, time_of(&tree, table_row(modules, row)));
  Buffer rows = {0};
  size_t count = add_modules(&rows, &tree);
  while (rows.count > most_bytes) {
    rows.count = 0;
    tree.least = fmax(tree.least * 1.5, fmax(tree.scale / 1e6, 1));
    count = add_modules(&rows, &tree);
  }
  buffer_add(out, "<p class=legend>");
  add_legend_key(out, "forward", "forward");
  if (tree.has_backward)
    add_legend_key(out, "backward", "backward");
  if (count < modules->row_count) {
    buffer_printf(out, "<span>Left out: %zu modules under ", modules->row_count - count);
    add_duration(out, tree.least);
    buffer_add(out, " each.</span>");
  }
  buffer_printf(out,
                "</p><div class=scroll tabindex=0><table class=tree><thead><tr><th class=text>module"
                "<th class=text>%s time",
                tree.has_device ? "GPU" : "CPU");
  if (tree.has_device)
    add_time_headers(out, &tree, "GPU");
  add_time_headers(out, &tree, "CPU");
  buffer_printf(out, "<th>calls<tbody>\n%s</table></div>\n", buffer_text(&rows));
  vec_free(&rows);
}
