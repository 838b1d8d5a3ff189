#include "render/html.h"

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

double css_percent(double part, double whole) {
  return whole > 0 ? 100 * part / whole : 0;
}

static void pick_filled_columns(Table *table, const char *list) {
  Error unknown_column;
  if (list)
    table_pick_columns(table, list, &unknown_column);
  size_t count, *shown = table_shown_columns(table, &count);
  table->picked.count = 0;
  for (size_t i = 0; i < count; i++)
    if (!table_column_is_blank(table, shown[i]))
      vec_push(&table->picked, shown[i]);
  free(shown);
}

static void add_row(Buffer *out, const Table *table, const Cell *row) {
  buffer_add(out, "<tr>");
  vec_each (column, &table->picked) {
    ColumnType type = table->columns.items[*column].type;
    buffer_add(out, type == COLUMN_TEXT ? "<td class=text>" : "<td>");
    if (!column_is_text(type))
      add_number_cell(out, type, row[*column], '.');
    else if (row[*column].text)
      add_xml_text(out, row[*column].text);
  }
  buffer_add(out, "\n");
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
  pick_filled_columns(table, look.columns);
  Buffer *out = &output->text, rows = {0};
  size_t row_count = add_rows(&rows, table, look.most_bytes);
  buffer_printf(out, "<div class=table id=%s><div class=tools>", look.id);
  if (look.is_searchable)
    buffer_add(out, "<input type=search placeholder=Search aria-label=\"Search the rows\">");
  if (row_count < table->row_count)
    buffer_printf(out, "<span>The first %zu of %zu rows</span>", row_count, table->row_count);
  add_download(output, table, row_count, look.id);
  buffer_add(out, "</div><div class=scroll><table><thead><tr>");
  vec_each (column, &table->picked) {
    buffer_add(out, table->columns.items[*column].type == COLUMN_TEXT ? "<th class=text>" : "<th>");
    add_element(out, "button", table->columns.items[*column].name);
  }
  buffer_printf(out, "<tbody>\n%s</table></div></div>\n", buffer_text(&rows));
  vec_free(&rows);
}
