#include "render/zooming_flames.h"

#include "model/report.h"
#include "model/results.h"
#include "render/html.h"

static void add_box(Buffer *out, const char *name, int64_t depth, double left, double wall, double whole) {
  enum { SHADES = 4 };
  buffer_printf(out, "<button class=f%u style=--depth:%jd;--left:%.7f;--width:%.7f data-time=\"",
                hash_bytes(name, strlen(name)) % SHADES, (intmax_t)depth, left / whole, wall / whole);
  add_duration(out, wall);
  buffer_printf(out, " (%.2f%%)\">", css_percent(wall, whole));
  add_label(out, name);
  buffer_add(out, "</button>\n");
}

// Returns the depth of the deepest box. `skipped` is 1 to do without the first row, else 0.
static int64_t add_boxes(Buffer *out, const Table *stacks, size_t skipped, double whole, double narrowest) {
  Vec(double) next_left = {0}; // by depth
  int64_t deepest = 0;
  add_box(out, "all", 0, 0, whole, whole);
  for (size_t row = skipped; row < stacks->row_count; row++) {
    int64_t depth = table_row(stacks, row)[STACKS_DEPTH].number - (int64_t)skipped;
    double wall = (double)or_zero(table_row(stacks, row)[STACKS_WALL].number);
    vec_extend(&next_left, (size_t)depth + 2, 0);
    double left = next_left.items[depth + 1] = next_left.items[depth];
    next_left.items[depth] += wall;
    if (wall >= narrowest * whole) {
      add_box(out, table_row(stacks, row)[STACKS_FRAME].text, depth, left, wall, whole);
      deepest = max_i64(deepest, depth);
    }
  }
  vec_free(&next_left);
  return deepest;
}

void add_zooming_flames(Buffer *out, const Table *stacks, size_t most_bytes, bool keeps_only_root) {
  double whole = 0, narrowest = 0.0001;
  size_t roots = 0;
  for (size_t row = 0; row < stacks->row_count; row++) {
    if (table_row(stacks, row)[STACKS_DEPTH].number == 1) {
      whole += (double)or_zero(table_row(stacks, row)[STACKS_WALL].number);
      roots++;
    }
  }
  size_t skipped = roots == 1 && !keeps_only_root;
  if (whole <= 0)
    return;
  Buffer boxes = {0};
  int64_t deepest = add_boxes(&boxes, stacks, skipped, whole, narrowest);
  while (boxes.count > most_bytes) {
    boxes.count = 0;
    deepest = add_boxes(&boxes, stacks, skipped, whole, narrowest *= 2);
  }
  buffer_printf(out,
                "<div class=flames style=--rows:%jd>\n%s</div>"
                "<p class=\"hint pointed\">Click a frame to zoom. Those under %g%% are left out.</p>\n",
                (intmax_t)deepest + 1, buffer_text(&boxes), 100 * narrowest);
  vec_free(&boxes);
}
