#include "render/memory_chart.h"

#include "model/records.h"
#include "model/report.h"
#include "render/html.h"

enum { WIDTH = 1000, HEIGHT = 200, MOST_CHARTS = 4 };

// The rows of one device of one trace, which stand together in order of time.
typedef struct {
  size_t first, end;
  int64_t allocated, reserved; // peaks
} Series;

// In the table of levels, the file stands in place of the trace.
enum { LEVEL_FILE = LEVEL_TRACE };

static int64_t figure_at(const Table *levels, size_t row, size_t column) {
  return max_i64(table_row(levels, row)[column].number, 0);
}

static Series series_from(const Table *levels, size_t first) {
  Series series = {first, first, 0, 0};
  for (const Cell *start = table_row(levels, first); series.end < levels->row_count; series.end++) {
    const Cell *row = table_row(levels, series.end);
    if (row[LEVEL_DEVICE].text != start[LEVEL_DEVICE].text || row[LEVEL_FILE].text != start[LEVEL_FILE].text)
      break;
    series.allocated = max_i64(series.allocated, row[LEVEL_ALLOCATED].number);
    series.reserved = max_i64(series.reserved, row[LEVEL_RESERVED].number);
  }
  return series;
}

static int compare_peaks(const void *a, const void *b) {
  const Series *x = a, *y = b;
  int order = compare_i64(y->allocated, x->allocated);
  return order ? order : compare_i64((int64_t)x->first, (int64_t)y->first);
}

// The events that share a pixel become its highest level and its last, so that no peak is lost.
static void add_outline(Buffer *out, const Table *levels, Series series, size_t column) {
  int64_t start = figure_at(levels, series.first, LEVEL_TIME),
          span = max_i64(figure_at(levels, series.end - 1, LEVEL_TIME) - start, 1),
          top = max_i64(max_i64(series.allocated, series.reserved), 1);
  buffer_printf(out, "M0 %d", HEIGHT);
  for (size_t row = series.first; row < series.end;) {
    int64_t x = scaled(figure_at(levels, row, LEVEL_TIME) - start, WIDTH - 1, span), highest = 0, last = 0;
    for (; row < series.end && scaled(figure_at(levels, row, LEVEL_TIME) - start, WIDTH - 1, span) == x;
         row++)
      highest = max_i64(highest, last = figure_at(levels, row, column));
    buffer_printf(out, "H%jdV%jdh1V%jd", (intmax_t)x, (intmax_t)(HEIGHT - scaled(highest, HEIGHT, top)),
                  (intmax_t)(HEIGHT - scaled(last, HEIGHT, top)));
  }
  buffer_printf(out, "H%dV%d", WIDTH, HEIGHT);
}

static void add_caption(Buffer *out, const Table *table, Series series) {
  const char *device = table_row(table, series.first)[LEVEL_DEVICE].text;
  int64_t rank = table_row(table, series.first)[LEVEL_RANK].number;
  buffer_add(out, "<figcaption class=legend><b>");
  if (rank != BLANK)
    buffer_printf(out, "Rank %jd, ", (intmax_t)rank);
  buffer_printf(out, "%s%s", is_integer_text(device) ? "GPU " : "CPU", is_integer_text(device) ? device : "");
  buffer_add(out, "</b><span><i class=compute></i>Allocated, peak ");
  add_byte_count(out, (double)series.allocated);
  if (series.reserved > 0) {
    buffer_add(out, "</span><span><i class=reserved></i>Reserved, peak ");
    add_byte_count(out, (double)series.reserved);
  }
  if (table->columns.items[LEVEL_FILE].visibility == SHOWN) {
    buffer_add(out, "</span><span>");
    add_label(out, table_row(table, series.first)[LEVEL_FILE].text);
  }
  buffer_add(out, "</span></figcaption>");
}

static void add_chart(Buffer *out, const Table *levels, Series series) {
  buffer_add(out, "<figure class=memory>");
  add_caption(out, levels, series);
  buffer_printf(
      out, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=none role=img aria-label=\"Memory over time\">",
      WIDTH, HEIGHT);
  if (series.reserved > 0) {
    buffer_add(out, "<path class=reserved d=\"");
    add_outline(out, levels, series, LEVEL_RESERVED);
    buffer_add(out, "\"/>");
  }
  buffer_add(out, "<path class=allocated d=\"");
  add_outline(out, levels, series, LEVEL_ALLOCATED);
  buffer_add(out, "\"/></svg><p class=axis><span>");
  add_duration(out, (double)figure_at(levels, series.first, LEVEL_TIME));
  buffer_add(out, "</span><span>");
  add_duration(out, (double)figure_at(levels, series.end - 1, LEVEL_TIME));
  buffer_add(out, "</span></p></figure>\n");
}

void add_memory_charts(Buffer *out, const Table *levels) {
  Vec(Series) all = {0};
  for (size_t first = 0; first < levels->row_count; first = vec_last(&all).end)
    vec_push(&all, series_from(levels, first));
  if (all.count > 0)
    qsort(all.items, all.count, sizeof(Series), compare_peaks);
  size_t drawn = 0; // a GPU job's few bytes on the CPU are not worth a chart
  while (drawn < min_size(all.count, MOST_CHARTS) &&
         all.items[drawn].allocated >= all.items[0].allocated / 1000)
    add_chart(out, levels, all.items[drawn++]);
  if (drawn < all.count)
    buffer_printf(out, "<p class=hint>Not drawn: %zu with lower peaks.</p>", all.count - drawn);
  vec_free(&all);
}
