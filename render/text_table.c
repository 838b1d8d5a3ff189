#include "render/formats.h"

enum { GAP = 2, ROOMY_TEXT = 40, NARROWEST_TEXT = 16 };

typedef struct {
  size_t index, width;
  bool is_left, is_minor;
} Place;

typedef struct {
  const Table *table;
  char decimal_mark;
  size_t frame_column, depth_column; // where the first column is shown as an outline; else SIZE_MAX
  Vec(Place) places;
  const struct Unit **units; // by column
  Buffer cell;
  bool hides_columns;
} Layout;

typedef struct Unit {
  const char *suffix;
  int64_t microseconds;
} Unit;

static const Unit UNITS[] = {{"_us", 1}, {"_ms", 1000}, {"_s", 1000000}};

// BLANK for a column that holds no microseconds.
static int64_t longest_time(const Table *table, size_t column) {
  const Column *info = &table->columns.items[column];
  if (info->type != COLUMN_TIME || !ends_with(info->name, UNITS->suffix))
    return BLANK;
  int64_t longest = 0;
  for (size_t row = 0; row < table->row_count; row++)
    longest = max_i64(longest, llabs(or_zero(table_row(table, row)[column].number)));
  return longest;
}

// Columns share the unit that suits the longest time, so that they compare at a glance. One whose times would
// all but vanish in it keeps a smaller one.
static void choose_units(Layout *layout, const size_t *shown, size_t count) {
  enum { TEN_UNITS = 10000, A_TENTH = 100 }; // in thousandths
  int64_t longest_of_all = 0;
  for (size_t i = 0; i < count; i++)
    longest_of_all = max_i64(longest_of_all, longest_time(layout->table, shown[i]));
  for (size_t i = 0; i < count; i++) {
    int64_t longest = longest_time(layout->table, shown[i]);
    const Unit *unit = UNITS;
    while (unit + 1 < UNITS + COUNT_OF(UNITS) && longest_of_all >= TEN_UNITS * unit[1].microseconds &&
           (longest == 0 || longest >= A_TENTH * unit[1].microseconds))
      unit++;
    layout->units[shown[i]] = unit;
  }
}

static const char *heading(Layout *layout, size_t column) {
  layout->cell.count = 0;
  buffer_add_printable(&layout->cell, layout->table->columns.items[column].name);
  if (layout->units[column] != UNITS) {
    layout->cell.count -= strlen(UNITS->suffix);
    buffer_add(&layout->cell, layout->units[column]->suffix);
  }
  return buffer_text(&layout->cell);
}

static const char *cell_text(Layout *layout, size_t row, size_t column) {
  enum { DEEPEST_INDENT = 40 };
  const Cell *cells = table_row(layout->table, row);
  ColumnType type = layout->table->columns.items[column].type;
  layout->cell.count = 0;
  if (column == 0 && layout->frame_column != SIZE_MAX) {
    buffer_repeat(&layout->cell, ' ',
                  min_size((size_t)cells[layout->depth_column].number - 1, DEEPEST_INDENT));
    column = layout->frame_column;
  }
  if (type == COLUMN_TIME)
    add_number_cell(&layout->cell, type,
                    (Cell){.number = scaled(cells[column].number, 1, layout->units[column]->microseconds)},
                    layout->decimal_mark);
  else if (!column_is_text(type))
    add_number_cell(&layout->cell, type, cells[column], layout->decimal_mark);
  else if (cells[column].text)
    buffer_add_printable(&layout->cell, cells[column].text);
  return buffer_text(&layout->cell);
}

static void measure(Layout *layout, bool drops_empty) {
  const Table *table = layout->table;
  size_t count, *shown = table_shown_columns(table, &count);
  choose_units(layout, shown, count);
  for (size_t i = 0; i < count; i++) {
    const Column *column = &table->columns.items[shown[i]];
    size_t width = 0;
    for (size_t row = 0; row < table->row_count; row++)
      width = max_size(width, text_width(cell_text(layout, row, shown[i]), SIZE_MAX, NULL));
    if (width > 0 || !drops_empty)
      vec_push(&layout->places,
               (Place){shown[i], max_size(width, text_width(heading(layout, shown[i]), SIZE_MAX, NULL)),
                       column->type == COLUMN_TEXT, column->visibility == MINOR && table->picked.count == 0});
  }
  free(shown);
}

static size_t line_width(const Layout *layout, size_t text_limit) {
  size_t width = 0;
  vec_each (place, &layout->places)
    width += (width ? GAP : 0) + (place->is_left ? min_size(place->width, text_limit) : place->width);
  return width;
}

// Minor columns go first, from the right; then text is cut.
static void fit(Layout *layout, size_t available) {
  for (size_t i = layout->places.count; i-- > 0 && line_width(layout, ROOMY_TEXT) > available;) {
    Place *place = &layout->places.items[i];
    if (!place->is_minor)
      continue;
    layout->hides_columns = true;
    memmove(place, place + 1, (--layout->places.count - i) * sizeof *place);
  }
  size_t text_limit = available;
  while (text_limit > NARROWEST_TEXT && line_width(layout, text_limit) > available)
    text_limit--;
  vec_each (place, &layout->places)
    place->width = place->is_left ? min_size(place->width, text_limit) : place->width;
}

// A stack's end says more than its start.
static void add_fitted(Buffer *out, const char *text, const Place *place, bool keeps_end) {
  static const char ELLIPSIS[] = "\xE2\x80\xA6";
  size_t bytes, width = text_width(text, SIZE_MAX, &bytes);
  bool is_cut = width > place->width;
  if (is_cut && keeps_end) {
    text_width(text, width - place->width + 2, &bytes);
    text += bytes;
  }
  width = is_cut ? text_width(text, place->width - 1, &bytes) + 1 : width;
  buffer_repeat(out, ' ', place->is_left ? 0 : place->width - width);
  buffer_add(out, is_cut && keeps_end ? ELLIPSIS : "");
  buffer_append(out, text, bytes);
  buffer_add(out, is_cut && !keeps_end ? ELLIPSIS : "");
  buffer_repeat(out, ' ', GAP + (place->is_left ? place->width - width : 0));
}

static void end_line(Buffer *out) {
  while (out->count > 0 && vec_last(out) == ' ')
    out->count--;
  vec_push(out, '\n');
}

void write_text_table(Output *output, const Table *table) {
  Buffer *out = &output->text;
  Layout layout = {.table = table,
                   .decimal_mark = output->decimal_comma ? ',' : '.',
                   .frame_column = table->is_outline && output->terminal_width
                                       ? table_find_column(table, slice_of("frame"))
                                       : SIZE_MAX,
                   .depth_column = table_find_column(table, slice_of("depth")),
                   .units = NEW_ZEROED(const Unit *, table->columns.count)};
  measure(&layout, table->picked.count == 0 && table->row_count > 0);
  if (output->terminal_width)
    fit(&layout, output->terminal_width);
  vec_each (place, &layout.places)
    add_fitted(out, heading(&layout, place->index), place, false);
  end_line(out);
  vec_each (place, &layout.places) {
    buffer_repeat(out, '-', place->width);
    buffer_repeat(out, ' ', GAP);
  }
  end_line(out);
  for (size_t row = 0; row < table->row_count && !output->failure; row++) {
    vec_each (place, &layout.places) {
      const char *text = cell_text(&layout, row, place->index);
      add_fitted(out, text, place, strchr(text, ';') != NULL);
    }
    end_line(out);
    output_flush_if_full(output);
  }
  if (layout.hides_columns)
    buffer_printf(out, "(Some columns do not fit: choose with --columns, or get all with --format csv.)\n");
  vec_free(&layout.places);
  vec_free(&layout.cell);
  free(layout.units);
}
