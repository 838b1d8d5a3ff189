#include "render/formats.h"

static json_t *json_of_cell(ColumnType type, Cell cell) {
  if (cell_is_blank(type, cell))
    return json_null();
  switch (type) {
  case COLUMN_TEXT:
  case COLUMN_VERBATIM:
    return json_string(cell.text);
  case COLUMN_LABEL:
    return is_integer_text(cell.text) ? json_integer(strtoll(cell.text, NULL, 10)) : json_string(cell.text);
  case COLUMN_INTEGER:
    return json_integer(cell.number);
  case COLUMN_HUGE:
    return fabs(cell.real) < 9e18 ? json_integer(llround(cell.real)) : json_real(cell.real);
  case COLUMN_COUNT:
    return cell.number % COUNT_UNIT ? json_real((double)cell.number / COUNT_UNIT)
                                    : json_integer(cell.number / COUNT_UNIT);
  default:
    return json_real((double)cell.number / (type == COLUMN_PERCENT ? 100 : 1000));
  }
}

static json_t *json_of_row(const Table *table, size_t row, const size_t *shown, size_t count) {
  json_t *object = json_object();
  for (size_t i = 0; i < count; i++) {
    const Column *column = &table->columns.items[shown[i]];
    json_object_set_new(object, column->name, json_of_cell(column->type, table_row(table, row)[shown[i]]));
  }
  return object;
}

json_t *json_of_table(const Table *table) {
  size_t count, *shown = table_shown_columns(table, &count);
  json_t *rows = json_array();
  for (size_t row = 0; row < table->row_count; row++)
    json_array_append_new(rows, json_of_row(table, row, shown, count));
  free(shown);
  return rows;
}

static int append(const char *bytes, size_t length, void *buffer) {
  buffer_append(buffer, bytes, length);
  return 0;
}

void add_json(Buffer *out, json_t *value, size_t flags) {
  // With 15 digits a double prints as the decimal that it was made from.
  json_dump_callback(value, append, out, flags | JSON_REAL_PRECISION(15));
  json_decref(value);
}

void write_json_table(Output *output, const Table *table) {
  size_t count, *shown = table_shown_columns(table, &count);
  buffer_add(&output->text, "[");
  for (size_t row = 0; row < table->row_count && !output->failure; row++) {
    buffer_add(&output->text, row ? ",\n  " : "\n  ");
    add_json(&output->text, json_of_row(table, row, shown, count), 0);
    output_flush_if_full(output);
  }
  buffer_add(&output->text, "\n]\n");
  free(shown);
}
