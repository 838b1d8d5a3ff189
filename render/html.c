#include "render/html.h"

#include "model/report.h"
#include "render/formats.h"

void add_element(Buffer *out, const char *opening, const char *text) {
  buffer_printf(out, "<%s>", opening);
  add_xml_text(out, text);
  buffer_printf(out, "</%.*s>", (int)strcspn(opening, " "), opening);
}

void add_label(Buffer *out, const char *name) {
  enum { LONGEST = 200 };
  size_t bytes = strnlen(name, LONGEST);
  while ((name[bytes] & 0xC0) == 0x80 && bytes > 0) // inside a UTF-8 character
    bytes--;
  Buffer label = {0};
  buffer_printf(&label, "%.*s%s", (int)bytes, name, name[bytes] ? "..." : "");
  add_xml_text(out, buffer_text(&label));
  vec_free(&label);
}

void add_op_label(Buffer *out, const char *name) {
  static const char PREFIX[] = "autograd::engine::evaluate_function: ";
  bool has_prefix = starts_with(name, PREFIX);
  add_label(out, has_prefix ? name + strlen(PREFIX) : name);
  buffer_add(out, has_prefix ? " (autograd)" : "");
}

double css_percent(double part, double whole) {
  return whole > 0 ? 100 * part / whole : 0;
}

void add_legend_key(Buffer *out, const char *colour, const char *text) {
  buffer_printf(out, "<span><i class=%s></i>%s</span>", colour, text);
}

void add_legend_share(Buffer *out, const char *colour, const char *text, double part, double whole) {
  if (part > 0)
    buffer_printf(out, "<span><i class=%s></i>%s %.1f%%</span>", colour, text, css_percent(part, whole));
}

void begin_tab(Buffer *out, const char *group, size_t position, const char *label) {
  buffer_printf(out, "<input type=radio name=%s id=%s%zu%s><label for=%s%zu>", group, group, position,
                position == 0 ? " checked" : "", group, position);
  add_label(out, label);
  buffer_add(out, "</label><div>");
}

void pick_filled_columns(Table *table, const size_t *columns, size_t count) {
  size_t *usual = count ? NULL : table_shown_columns(table, &count);
  const size_t *wanted = usual ? usual : columns;
  table->picked.count = 0;
  for (size_t i = 0; i < count; i++)
    if (!table_column_is_blank(table, wanted[i]))
      vec_push(&table->picked, wanted[i]);
  free(usual);
}

static bool counts_bytes(const Column *column) {
  return column->type == COLUMN_INTEGER && ends_with(column->name, "bytes");
}

// A figure with a unit keeps its exact value to sort by.
static void add_cell(Buffer *out, const Column *column, Cell cell) {
  if (cell_is_blank(column->type, cell)) {
    buffer_add(out, "<td>");
  } else if (column_is_text(column->type)) {
    buffer_add(out, column->type == COLUMN_TEXT ? "<td class=text>" : "<td>");
    add_xml_text(out, cell.text);
  } else if ((column->type == COLUMN_TIME || counts_bytes(column)) && cell.number != 0) {
    buffer_printf(out, "<td data-n=%jd>", (intmax_t)cell.number);
    (column->type == COLUMN_TIME ? add_duration : add_byte_count)(out, (double)cell.number);
  } else {
    buffer_add(out, "<td>");
    add_number_cell(out, column->type == COLUMN_TIME ? COLUMN_INTEGER : column->type, cell, '.');
    buffer_add(out, column->type == COLUMN_PERCENT ? "%" : "");
  }
}

static void add_row(Buffer *out, const Table *table, const Cell *row) {
  buffer_add(out, "<tr>");
  vec_each (column, &table->picked)
    add_cell(out, &table->columns.items[*column], row[*column]);
  buffer_add(out, "\n");
}

// self_cpu_us is headed "self cpu", since each cell has its unit.
static void add_header(Buffer *out, const Column *column) {
  Buffer words = {0};
  buffer_add(&words, column->name);
  words.count -= ends_with(column->name, "_us")      ? strlen("_us")
                 : ends_with(column->name, "_bytes") ? strlen("_bytes")
                                                     : 0;
  if (ends_with(column->name, "_pct")) {
    words.count -= strlen("pct");
    buffer_add(&words, "%");
  }
  vec_each (letter, &words)
    if (*letter == '_')
      *letter = ' ';
  buffer_add(out, column->type == COLUMN_TEXT ? "<th class=text>" : "<th>");
  add_element(out, "button", buffer_text(&words));
  vec_free(&words);
}

// Returns how many rows fit.
static size_t add_rows(Buffer *out, const Table *table, size_t most_bytes) {
  size_t start = out->count;
  for (size_t row = 0; row < table->row_count; row++) {
    size_t row_start = out->count;
    add_row(out, table, table_row(table, row));
    if (out->count - start > most_bytes) {
      out->count = row_start;
      return row;
    }
  }
  return table->row_count;
}

static void add_base64(Buffer *out, const unsigned char *bytes, size_t length) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t i = 0; i < length; i += 3) {
    uint32_t group = 0;
    for (size_t j = i; j < i + 3; j++)
      group = group << 8 | (j < length ? bytes[j] : 0);
    for (size_t j = 0; j < 4; j++)
      vec_push(out, i + j <= length ? DIGITS[group >> (18 - 6 * j) & 63] : (char)'=');
  }
}

static void add_download(Output *output, const Table *table, size_t row_count, const char *id) {
  Table shown = *table;
  shown.row_count = row_count;
  Output csv = *output;
  csv.text = (Buffer){0};
  csv.descriptor = -1;
  write_csv(&csv, &shown);
  buffer_printf(&output->text, "<a class=button download=%s.csv href=\"data:text/csv;charset=utf-8;base64,",
                id);
  add_base64(&output->text, (const unsigned char *)csv.text.items, csv.text.count);
  buffer_add(&output->text, "\">Download CSV</a>");
  vec_free(&csv.text);
}

void write_html_table(Output *output, Table *table, HtmlTable look) {
  if (table->row_count == 0)
    return;
  pick_filled_columns(table, look.columns, look.column_count);
  Buffer *out = &output->text, rows = {0};
  size_t row_count = add_rows(&rows, table, look.most_bytes);
  buffer_printf(out, "<div class=table id=%s><div class=tools>", look.id);
  if (look.is_searchable)
    buffer_add(out, "<input type=search placeholder=Search aria-label=\"Search the rows\">");
  if (row_count < table->row_count)
    buffer_printf(out, "<span>The first %zu of %zu rows</span>", row_count, table->row_count);
  add_download(output, table, row_count, look.id);
  buffer_add(out, "</div><div class=scroll tabindex=0><table><thead><tr>");
  vec_each (column, &table->picked)
    add_header(out, &table->columns.items[*column]);
  buffer_printf(out, "<tbody>\n%s</table></div></div>\n", buffer_text(&rows));
  vec_free(&rows);
}
