#include "render/formats.h"

#include <csv.h>

// libcsv quotes whatever it is given, so it gets only the cells that need it.
static void quote_tail(Buffer *out, size_t start, Buffer *spare) {
  size_t length = out->count - start, room = 2 * length + 2;
  spare->count = 0;
  buffer_append(spare, out->items + start, length);
  vec_reserve(out, start + room + 1);
  out->count = start + csv_write(out->items + start, room, spare->items, length);
}

static void add_text(Buffer *out, const char *text, ColumnType type, char delimiter, Buffer *spare) {
  size_t start = out->count;
  bool is_figure =
      (type == COLUMN_VERBATIM && *text == '-' && (is_digit(text[1]) || strcmp(text, "--") == 0)) ||
      (type == COLUMN_LABEL && is_integer_text(text));
  if (looks_like_formula(text) && !is_figure)
    vec_push(out, '\'');
  size_t length = strlen(text);
  buffer_append(out, text, length);
  // Readers trim the spaces around a bare cell.
  if (strcspn(text, (char[]){delimiter, '"', '\n', '\r', '\0'}) < length ||
      (length && (is_space(*text) || is_space(text[length - 1]))))
    quote_tail(out, start, spare);
}

void write_csv(Output *output, const Table *table) {
  Buffer *out = &output->text, spare = {0};
  size_t count, *shown = table_shown_columns(table, &count);
  char delimiter = output->delimiter, decimal_mark = output->decimal_comma ? ',' : '.';
  if (output->byte_order_mark)
    buffer_add(out, BYTE_ORDER_MARK);
  for (size_t i = 0; i < count; i++) {
    add_text(out, table->columns.items[shown[i]].name, COLUMN_TEXT, delimiter, &spare);
    vec_push(out, i + 1 < count ? delimiter : (char)'\n');
  }
  for (size_t row = 0; row < table->row_count && !output->failure; row++) {
    const Cell *cells = table_row(table, row);
    for (size_t i = 0; i < count; i++) {
      ColumnType type = table->columns.items[shown[i]].type;
      size_t start = out->count;
      if (!column_is_text(type)) {
        add_number_cell(out, type, cells[shown[i]], decimal_mark);
        if (delimiter == decimal_mark && memchr(out->items + start, delimiter, out->count - start))
          quote_tail(out, start, &spare);
      } else if (cells[shown[i]].text) {
        add_text(out, cells[shown[i]].text, type, delimiter, &spare);
      }
      if (count == 1 && out->count == start) // an empty line would be no row
        buffer_add(out, "\"\"");
      vec_push(out, i + 1 < count ? delimiter : (char)'\n');
    }
    output_flush_if_full(output);
  }
  free(shown);
  vec_free(&spare);
}
