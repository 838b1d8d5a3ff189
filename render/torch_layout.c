#include "render/torch_layout.h"

#include "model/dimension.h"

enum { FIGURE_WIDTH = 12, NAME_WIDTH = 55, SHAPES_WIDTH = 80, SOURCE_WIDTH = 75, MARGIN = 4 };

typedef enum {
  AS_NAME,
  AS_TEXT,
  AS_STACK,
  AS_TIME,
  AS_GIVEN_SHARE,
  AS_SHARE_OF_CPU,
  AS_SHARE_OF_DEVICE,
  AS_SIZE,
  AS_COUNT,
  AS_FLOPS
} Style;

typedef struct {
  const char *header, *source;
  Style style;
  const char *device_source; // PyTorch counts a kernel's time as its own self time too
} TorchColumn;

static const TorchColumn COLUMNS[] = {
    {"table", "table", AS_TEXT, NULL},
    {"Name", "name", AS_NAME, NULL},
    {"Overload Name", "overload", AS_TEXT, NULL},
    {"Self CPU %", "self_cpu_pct", AS_GIVEN_SHARE, NULL},
    {"Self CPU", "self_cpu_us", AS_TIME, NULL},
    {"CPU total %", "cpu_total_us", AS_SHARE_OF_CPU, NULL},
    {"CPU total", "cpu_total_us", AS_TIME, NULL},
    {"CPU time avg", "cpu_avg_us", AS_TIME, NULL},
    {"Self CUDA", "self_device_us", AS_TIME, "device_total_us"},
    {"Self CUDA %", "self_device_us", AS_SHARE_OF_DEVICE, "device_total_us"},
    {"CUDA total", "device_total_us", AS_TIME, NULL},
    {"CUDA time avg", "device_avg_us", AS_TIME, NULL},
    {"CPU Mem", "cpu_mem_bytes", AS_SIZE, NULL},
    {"Self CPU Mem", "self_cpu_mem_bytes", AS_SIZE, NULL},
    {"CUDA Mem", "device_mem_bytes", AS_SIZE, NULL},
    {"Self CUDA Mem", "self_device_mem_bytes", AS_SIZE, NULL},
    {"# of Calls", "calls", AS_COUNT, NULL},
    {"Input Shapes", "input_shapes", AS_TEXT, NULL},
    {"Source Location", "stack", AS_STACK, NULL},
    {"Total KFLOPs", "flops", AS_FLOPS, NULL},
};

typedef Vec(TorchColumn) TorchColumns;

static void use_if_filled(TorchColumns *used, const Table *timings, TorchColumn column) {
  size_t source = table_find_column(timings, slice_of(column.source));
  if (source == SIZE_MAX || (column.style != AS_NAME && table_column_is_blank(timings, source)))
    return;
  vec_each (earlier, used)
    if (column.style == AS_TEXT && strcmp(earlier->source, column.source) == 0)
      return;
  vec_push(used, column);
}

// The keys that PyTorch has no header for keep ours, and stand before the FLOPs.
static TorchColumns choose_columns(const Table *timings) {
  TorchColumns used = {0};
  for (const TorchColumn *column = COLUMNS; column < COLUMNS + COUNT_OF(COLUMNS); column++) {
    for (Dimension key = 0; key < DIMENSION_COUNT && column->style == AS_FLOPS; key++)
      use_if_filled(&used, timings,
                    (TorchColumn){DIMENSIONS[key].column.name, DIMENSIONS[key].column.name, AS_TEXT, NULL});
    use_if_filled(&used, timings, *column);
  }
  return used;
}

static void add_time(Buffer *out, int64_t nanoseconds) {
  double time = (double)nanoseconds;
  buffer_printf(out,
                time >= 1e9   ? "%.3fs"
                : time >= 1e6 ? "%.3fms"
                              : "%.3fus",
                time / (time >= 1e9   ? 1e9
                        : time >= 1e6 ? 1e6
                                      : 1e3));
}

static void add_size(Buffer *out, int64_t bytes) {
  static const char *const UNITS[] = {"B", "KB", "MB", "GB"};
  double size = (double)bytes;
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(UNITS) && fabs(size) >= 1024; unit++)
    size /= 1024;
  buffer_printf(out, "%.*f %s", unit ? 2 : 0, size, UNITS[unit]);
}

static void add_cell(Buffer *out, Style style, Cell cell, TimingTotals totals) {
  int64_t whole = style == AS_SHARE_OF_CPU      ? totals.self_cpu
                  : style == AS_SHARE_OF_DEVICE ? totals.device
                                                : 10000;
  if (style == AS_STACK && cell.text)
    buffer_add_reversed(out, cell.text, ';');
  else if (style <= AS_STACK)
    buffer_add(out, cell.text ? cell.text : "");
  else if (style == AS_TIME)
    add_time(out, or_zero(cell.number));
  else if (style == AS_SIZE)
    add_size(out, or_zero(cell.number));
  else if (style == AS_COUNT)
    add_number_cell(out, COLUMN_COUNT, cell, '.');
  else if (style == AS_FLOPS)
    cell.real > 0 ? buffer_printf(out, "%.3f", cell.real / 1000) : buffer_add(out, "--");
  else
    buffer_printf(out, "%.2f%%", whole > 0 ? 100 * (double)or_zero(cell.number) / (double)whole : 0);
}

void torch_cells(const Table *timings, TimingTotals totals, Table *cells) {
  TorchColumns used = choose_columns(timings);
  vec_each (column, &used)
    table_add_columns(
        cells, &(Column){column->header, column->style <= AS_STACK ? COLUMN_TEXT : COLUMN_VERBATIM, SHOWN},
        1);
  Buffer text = {0};
  for (size_t i = 0; i < timings->row_count; i++) {
    const Cell *row = table_row(timings, i);
    if (strcmp(row[0].text, UNATTRIBUTED) == 0) // in this layout the kernels' own rows hold that time
      continue;
    Cell *out = table_add_row(cells);
    for (size_t column = 0; column < used.count; column++) {
      const TorchColumn *torch = &used.items[column];
      Cell cell = row[table_find_column(timings, slice_of(torch->source))];
      if (torch->device_source && cell.number == BLANK)
        cell = row[table_find_column(timings, slice_of(torch->device_source))];
      text.count = 0;
      add_cell(&text, torch->style, cell, totals);
      out[column] = table_text(cells, buffer_text(&text));
    }
  }
  vec_free(&text);
  vec_free(&used);
}

static bool is_named(const Table *cells, size_t column, const char *header) {
  return strcmp(cells->columns.items[column].name, header) == 0;
}

static size_t column_width(const Table *cells, size_t column) {
  size_t limit = is_named(cells, column, "Name")              ? NAME_WIDTH
                 : is_named(cells, column, "Input Shapes")    ? SHAPES_WIDTH
                 : is_named(cells, column, "Source Location") ? SOURCE_WIDTH
                                                              : 0;
  size_t width = 0;
  for (size_t row = 0; row < cells->row_count; row++) {
    const char *text = table_row(cells, row)[column].text;
    width = max_size(width, text ? text_width(text, SIZE_MAX, NULL) : 0);
  }
  bool is_figure = !limit && cells->columns.items[column].type == COLUMN_VERBATIM;
  return is_figure ? FIGURE_WIDTH
                   : max_size(strlen(cells->columns.items[column].name),
                              min_size(width + MARGIN, limit ? limit : SIZE_MAX));
}

static void add_aligned(Buffer *out, const char *text, size_t width, const char *header) {
  Buffer printable = {0};
  buffer_add_printable(&printable, text ? text : "");
  bool is_source = strcmp(header, "Source Location") == 0, is_name = strcmp(header, "Name") == 0;
  size_t limit = is_name ? NAME_WIDTH - 3 : strcmp(header, "Input Shapes") == 0 ? SHAPES_WIDTH : SIZE_MAX;
  size_t shown = text_width(buffer_text(&printable), limit, &printable.count);
  if (is_name && shown == limit) {
    buffer_add(&printable, "...");
    shown += 3;
  }
  size_t padding = width - min_size(width, shown);
  buffer_repeat(out, ' ', is_source ? 0 : padding);
  buffer_add_slice(out, buffer_slice(&printable));
  buffer_repeat(out, ' ', 2 + (is_source ? padding : 0));
  vec_free(&printable);
}

static void add_ruler(Buffer *out, const size_t *widths, size_t count) {
  for (size_t i = 0; i < count; i++) {
    buffer_repeat(out, '-', widths[i]);
    buffer_add(out, "  ");
  }
  buffer_add(out, "\n");
}

// A stack takes a line for each frame, and an empty one after.
static void add_row(Buffer *out, const Table *cells, const Cell *row, const size_t *widths) {
  Slice frames = {0}, frame;
  Buffer text = {0};
  size_t indent = 0;
  for (size_t i = 0, position = 0; i < cells->columns.count; position += widths[i++] + 2) {
    const char *cell = row[i].text;
    if (cell && is_named(cells, i, "Source Location")) {
      frames = slice_of(cell);
      slice_split(&frames, ';', &frame);
      buffer_add_slice(&text, frame);
      cell = buffer_text(&text);
      indent = position;
    }
    add_aligned(out, cell, widths[i], cells->columns.items[i].name);
  }
  buffer_add(out, "\n");
  while (slice_split(&frames, ';', &frame)) {
    text.count = 0;
    buffer_add_slice(&text, frame);
    buffer_repeat(out, ' ', indent);
    add_aligned(out, buffer_text(&text), 0, "Source Location");
    buffer_add(out, "\n");
  }
  buffer_add(out, indent ? "\n" : "");
  vec_free(&text);
}

void write_torch_table(Output *output, const Table *cells, TimingTotals totals) {
  Buffer *out = &output->text;
  size_t count = cells->columns.count, *widths = NEW_ARRAY(size_t, count);
  for (size_t i = 0; i < count; i++)
    widths[i] = column_width(cells, i);
  add_ruler(out, widths, count);
  for (size_t i = 0; i < count; i++)
    add_aligned(out, cells->columns.items[i].name, widths[i], cells->columns.items[i].name);
  buffer_add(out, "\n");
  add_ruler(out, widths, count);
  for (size_t row = 0; row < cells->row_count; row++) {
    add_row(out, cells, table_row(cells, row), widths);
    output_flush_if_full(output);
  }
  add_ruler(out, widths, count);
  free(widths);
  if (table_find_column(cells, slice_of("table")) != SIZE_MAX)
    return;
  buffer_add(out, "Self CPU time total: ");
  add_time(out, totals.self_cpu);
  if (totals.device > 0) {
    buffer_add(out, "\nSelf CUDA time total: ");
    add_time(out, totals.device);
  }
  buffer_add(out, "\n");
}
