#include "render/history_chart.h"

#include "model/history.h"
#include "model/report.h"

enum {
  WIDTH = 1000,
  LEFT = 110,
  RIGHT = 30,
  HEADER = 56,
  PLOT = 190,
  AXIS = 44,
  LINE = 18,
  MOST_LISTED = 12
};

// The rows of one series.
typedef struct {
  const Table *points;
  size_t first, end, changes;
  double low, high; // of the axis
  int top;          // of the panel
} Panel;

static const Cell *point_at(const Panel *panel, size_t row) {
  return table_row(panel->points, row);
}

static Panel panel_from(const Table *points, size_t first, int top) {
  Panel panel = {points, first, first, 0, INFINITY, 0, top};
  for (; panel.end < points->row_count &&
         point_at(&panel, panel.end)[POINT_SERIES].text == point_at(&panel, first)[POINT_SERIES].text;
       panel.end++) {
    const Cell *point = point_at(&panel, panel.end);
    panel.low = fmin(panel.low, (double)min_i64(point[POINT_VALUE].number, point[POINT_LEVEL].number));
    panel.high = fmax(panel.high, (double)max_i64(point[POINT_VALUE].number, point[POINT_LEVEL].number));
    panel.changes += point[POINT_CHANGE].number != BLANK;
  }
  double margin = fmax(0.15 * (panel.high - panel.low), fmax(0.01 * panel.high, 1));
  panel.low = fmax(panel.low - margin, 0);
  panel.high += margin;
  return panel;
}

static int height_of(const Panel *panel) {
  return HEADER + PLOT + AXIS + LINE * (int)min_size(panel->changes, MOST_LISTED + 1);
}

// Of the place `offset` points from the first.
static double x_of(const Panel *panel, double offset) {
  return LEFT + (offset + 0.5) * (WIDTH - LEFT - RIGHT) / (double)(panel->end - panel->first);
}

static double y_of(const Panel *panel, double figure) {
  return panel->top + HEADER + PLOT * (panel->high - figure) / (panel->high - panel->low);
}

static void add_figure(Buffer *out, const Panel *panel, double figure) {
  (point_at(panel, panel->first)[POINT_IS_MEMORY].number ? add_byte_count : add_duration)(out, figure);
}

// The end of a path says most.
static void add_file(Buffer *out, const char *path) {
  Buffer brief = {0};
  add_brief_name(&brief, strlen(path) > 30 && strrchr(path, '/') && !ends_with(path, "/")
                             ? strrchr(path, '/') + 1
                             : path);
  add_xml_text(out, buffer_text(&brief));
  vec_free(&brief);
}

static void add_axes(Buffer *out, const Panel *panel) {
  enum { TICKS = 4 };
  for (int tick = 0; tick <= TICKS; tick++) {
    double figure = panel->low + (panel->high - panel->low) * tick / TICKS, y = y_of(panel, figure);
    buffer_printf(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text class=\"end\" x=\"%d\" y=\"%.1f\">",
                  LEFT, y, WIDTH - RIGHT, LEFT - 8, y + 4);
    add_figure(out, panel, figure);
    buffer_add(out, "</text>\n");
  }
  for (int is_last = 0; is_last <= 1; is_last++) {
    buffer_printf(out, "<text%s x=\"%d\" y=\"%d\">", is_last ? " class=\"end\"" : "",
                  is_last ? WIDTH - RIGHT : LEFT, panel->top + HEADER + PLOT + LINE);
    add_file(out, point_at(panel, is_last ? panel->end - 1 : panel->first)[POINT_FILE].text);
    buffer_add(out, "</text>\n");
  }
}

static void add_series(Buffer *out, const Panel *panel) {
  buffer_add(out, "<path class=\"level\" d=\"");
  for (size_t row = panel->first; row < panel->end; row++) {
    double y = y_of(panel, (double)point_at(panel, row)[POINT_LEVEL].number);
    if (row == panel->first)
      buffer_printf(out, "M%d %.1f", LEFT, y);
    buffer_printf(out, "V%.1fH%.1f", y, x_of(panel, (double)(row - panel->first) + 0.5));
  }
  buffer_add(out, "\"/>\n");
  for (size_t row = panel->first; row < panel->end; row++) {
    const Cell *point = point_at(panel, row);
    buffer_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>",
                  x_of(panel, (double)(row - panel->first)), y_of(panel, (double)point[POINT_VALUE].number));
    add_xml_text(out, point[POINT_FILE].text);
    buffer_add(out, ": ");
    add_figure(out, panel, (double)point[POINT_VALUE].number);
    buffer_add(out, "</title></circle>\n");
  }
}

static void add_change_text(Buffer *out, const Cell *point) {
  buffer_printf(out, "%+.1f%% at ", (double)point[POINT_CHANGE].number / 100);
  add_file(out, point[POINT_FILE].text);
  buffer_add(out, point[POINT_CAUSE].text ? ": " : "");
  add_xml_text(out, point[POINT_CAUSE].text ? point[POINT_CAUSE].text : "");
}

// Each has a number above the plot, and a line under it.
static void add_changes(Buffer *out, const Panel *panel) {
  int number = 0, list = panel->top + HEADER + PLOT + AXIS;
  for (size_t row = panel->first; row < panel->end; row++) {
    const Cell *point = point_at(panel, row);
    if (point[POINT_CHANGE].number == BLANK)
      continue;
    const char *way = point[POINT_CHANGE].number > 0 ? "worse" : "better";
    double x = x_of(panel, (double)(row - panel->first) - 0.5);
    buffer_printf(out, "<g class=\"%s\"><title>", way);
    add_change_text(out, point);
    buffer_printf(out, "</title><path d=\"M%.1f %dv%d\"/><text class=\"mid\" x=\"%.1f\" y=\"%d\">%d</text>",
                  x, panel->top + HEADER, PLOT, x, panel->top + HEADER - 5, ++number);
    if (number <= MOST_LISTED) {
      buffer_printf(out, "<text x=\"%d\" y=\"%d\">%d. ", LEFT, list + LINE * (number - 1), number);
      add_change_text(out, point);
      buffer_add(out, "</text>");
    }
    buffer_add(out, "</g>\n");
  }
  if (number > MOST_LISTED)
    buffer_printf(out, "<text x=\"%d\" y=\"%d\">Point at a number for the other %d.</text>\n", LEFT,
                  list + LINE * MOST_LISTED, number - MOST_LISTED);
}

void write_history_chart(Output *output, const Table *points) {
  Buffer *out = &output->text;
  Vec(Panel) panels = {0};
  int height = 0;
  for (size_t first = 0; first < points->row_count; first = vec_last(&panels).end) {
    vec_push(&panels, panel_from(points, first, height));
    height += height_of(&vec_last(&panels));
  }
  buffer_printf(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                "font-family=\"sans-serif\" font-size=\"12\">\n"
                "<style>path{fill:none}text{fill:#444}circle{fill:#666;fill-opacity:.7}.grid{stroke:#e4e4e4}"
                ".level{stroke:#222;stroke-width:2}.end{text-anchor:end}.mid{text-anchor:middle}"
                "g path{stroke-dasharray:3 3}.worse path{stroke:#b34700}.worse text{fill:#b34700}"
                ".better path{stroke:#1763a6}.better text{fill:#1763a6}</style>\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                WIDTH, height + LINE, WIDTH, height + LINE);
  vec_each (panel, &panels) {
    buffer_printf(out, "<text x=\"%d\" y=\"%d\" font-size=\"16\">", LEFT, panel->top + 28);
    add_xml_text(out, point_at(panel, panel->first)[POINT_SERIES].text);
    buffer_add(out, "</text>\n");
    add_axes(out, panel);
    add_changes(out, panel);
    add_series(out, panel);
  }
  buffer_add(out, "</svg>\n");
  vec_free(&panels);
}
