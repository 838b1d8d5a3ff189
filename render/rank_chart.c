#include "render/rank_chart.h"

#include "base/sort.h"
#include "model/report.h"
#include "model/results.h"
#include "render/bar_charts.h"
#include "render/html.h"

enum { MOST_BARS = 16, BARS_OF_MANY = 5, MOST_COLUMNS = 1024, HEIGHT = 100 };

typedef struct {
  size_t column;
  const char *colour, *title;
} Measure;

static const Measure MEASURES[] = {{RANKS_COMPUTE, "compute", "Computes"},
                                   {RANKS_WALL, "total", "Wall time"},
                                   {RANKS_WAIT, "communication", "Waits for others"},
                                   {RANKS_STRAGGLER, "blame", "Causes this much of all waiting"}};

typedef struct {
  const Table *ranks;
  int64_t straggler;
  Vec(Measure) measures;
} Chart;

static int64_t figure_of(const Chart *chart, size_t row, size_t column) {
  return max_i64(table_row(chart->ranks, row)[column].number, 0);
}

static size_t highest_row(const Chart *chart, size_t column, size_t first, size_t end) {
  size_t highest = first;
  for (size_t row = first; row < end && row < chart->ranks->row_count; row++)
    highest = figure_of(chart, row, column) > figure_of(chart, highest, column) ? row : highest;
  return highest;
}

// A share is drawn against the whole, so that even ones look small.
static int64_t scale_of(const Chart *chart, size_t column) {
  enum { WHOLE = 10000 };
  return column == RANKS_STRAGGLER ? WHOLE
                                   : figure_of(chart, highest_row(chart, column, 0, SIZE_MAX), column);
}

static void add_figure(Buffer *out, size_t column, int64_t figure) {
  if (column == RANKS_STRAGGLER)
    buffer_printf(out, "%.1f%%", (double)figure / 100);
  else
    add_duration(out, (double)figure);
}

static void add_rank_name(Buffer *out, const Chart *chart, size_t row) {
  int64_t rank = table_row(chart->ranks, row)[RANKS_RANK].number;
  if (rank == BLANK)
    buffer_add(out, "no rank");
  else
    buffer_printf(out, "rank %jd%s", (intmax_t)rank, rank == chart->straggler ? " (straggler)" : "");
}

static void add_bars(Buffer *out, const Chart *chart, const uint32_t *rows, size_t count) {
  buffer_printf(out, "<div class=\"bars ranks\" style=--measures:%zu><span></span>", chart->measures.count);
  vec_each (measure, &chart->measures)
    add_element(out, "b", measure->title);
  for (const uint32_t *row = rows; row < rows + count; row++) {
    buffer_add(out, "\n<span class=label>");
    add_rank_name(out, chart, *row);
    buffer_add(out, "</span>");
    vec_each (measure, &chart->measures) {
      int64_t figure = figure_of(chart, *row, measure->column);
      buffer_printf(out, "<span class=track><i class=%s style=width:%.2f%%></i></span><span class=figure>",
                    measure->colour, css_percent((double)figure, (double)scale_of(chart, measure->column)));
      add_figure(out, measure->column, figure);
      buffer_add(out, "</span>");
    }
  }
  buffer_add(out, "</div>\n");
}

// A column is the highest of its ranks. The highest of all is drawn wider than it is, so that it shows.
static void add_columns(Buffer *out, const Chart *chart, const Measure *measure) {
  size_t count = chart->ranks->row_count, group = (count + MOST_COLUMNS - 1) / MOST_COLUMNS,
         width = (count + group - 1) / group, top = highest_row(chart, measure->column, 0, count);
  int64_t scale = max_i64(scale_of(chart, measure->column), 1);
  buffer_printf(out, "<figure class=columns><figcaption class=legend><b>%s</b><span>most: ", measure->title);
  add_rank_name(out, chart, top);
  buffer_add(out, ", ");
  add_figure(out, measure->column, figure_of(chart, top, measure->column));
  buffer_printf(out,
                "</span></figcaption><svg class=%s viewBox=\"0 0 %zu %d\" preserveAspectRatio=none role=img "
                "aria-label=\"%s, by rank\"><path d=\"M0 %d",
                measure->colour, width, HEIGHT, measure->title, HEIGHT);
  for (size_t first = 0; first < count; first += group) {
    int64_t figure =
        figure_of(chart, highest_row(chart, measure->column, first, first + group), measure->column);
    buffer_printf(out, "V%jdh1", (intmax_t)(HEIGHT - scaled(figure, HEIGHT, scale)));
  }
  buffer_printf(out, "V%d\"/><path class=top d=\"M%zu.5 %dV%jd\"/></svg>", HEIGHT, top / group, HEIGHT,
                (intmax_t)(HEIGHT - scaled(figure_of(chart, top, measure->column), HEIGHT, scale)));
  buffer_add(out, "</figure>\n");
}

static void add_rank_axis(Buffer *out, const Chart *chart) {
  enum { INTERVALS = 4 };
  buffer_add(out, "<p class=axis>");
  for (size_t i = 0; i <= INTERVALS; i++) {
    size_t row = (chart->ranks->row_count - 1) * i / INTERVALS;
    buffer_printf(out, "<span>%s%jd</span>", i ? "" : "rank ", (intmax_t)figure_of(chart, row, RANKS_RANK));
  }
  buffer_add(out, "</p>");
}

static bool is_more_to_blame(const void *context, uint32_t a, uint32_t b) {
  int order = compare_i64(figure_of(context, a, RANKS_STRAGGLER), figure_of(context, b, RANKS_STRAGGLER));
  order = order ? order : compare_i64(figure_of(context, b, RANKS_WAIT), figure_of(context, a, RANKS_WAIT));
  return order ? order > 0 : figure_of(context, a, RANKS_WALL) > figure_of(context, b, RANKS_WALL);
}

void add_rank_chart(Buffer *out, const Table *ranks, int64_t straggler) {
  Chart chart = {ranks, straggler, {0}};
  for (const Measure *measure = MEASURES; measure < MEASURES + COUNT_OF(MEASURES); measure++)
    if (!table_column_is_blank(ranks, measure->column) &&
        (measure->column != RANKS_WALL || chart.measures.count == 0)) // it stands in for a device's compute
      vec_push(&chart.measures, *measure);
  size_t count = ranks->row_count;
  uint32_t *rows = rows_in_order(count);
  if (count > MOST_BARS) {
    vec_each (measure, &chart.measures)
      add_columns(out, &chart, measure);
    add_rank_axis(out, &chart);
    sort_rows(rows, count, is_more_to_blame, &chart);
    buffer_printf(out, "<h3>The %d ranks that cause the most waiting, or else wait least</h3>", BARS_OF_MANY);
  }
  add_bars(out, &chart, rows, count > MOST_BARS ? BARS_OF_MANY : count);
  free(rows);
  vec_free(&chart.measures);
}
