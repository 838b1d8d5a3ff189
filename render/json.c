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

json_t *json_of_table(const Table *table) {
  size_t count, *shown = table_shown_columns(table, &count);
  json_t *rows = json_array();
  for (size_t row = 0; row < table->row_count; row++) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
      const Column *column = &table->columns.items[shown[i]];
      json_object_set_new(object, column->name, json_of_cell(column->type, table_row(table, row)[shown[i]]));
    }
    json_array_append_new(rows, object);
  }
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

// A long table repeats a few texts, so each is encoded once.
typedef struct {
  Pool cells; // of a text's address and its column's type
  Vec(Buffer) encoded;
} Encoder;

static void add_text_cell(Buffer *out, Encoder *encoder, ColumnType type, const char *text) {
  uint32_t id = pool_intern(&encoder->cells, (uint64_t[]){(uintptr_t)text, type}, 2 * sizeof(uint64_t));
  if (id == encoder->encoded.count) {
    vec_push(&encoder->encoded, (Buffer){0});
    add_json(&vec_last(&encoder->encoded), json_of_cell(type, (Cell){.text = text}), JSON_ENCODE_ANY);
  }
  buffer_add_slice(out, buffer_slice(&encoder->encoded.items[id]));
}

static void add_cell(Buffer *out, Encoder *encoder, ColumnType type, Cell cell) {
  if (cell_is_blank(type, cell)) {
    buffer_add(out, "null");
  } else if (column_is_text(type)) {
    add_text_cell(out, encoder, type, cell.text);
  } else if (type == COLUMN_HUGE) {
    add_json(out, json_of_cell(type, cell), JSON_ENCODE_ANY);
  } else {
    add_number_cell(out, type, cell, '.');
    while (type != COLUMN_INTEGER && type != COLUMN_COUNT && vec_last(out) == '0' &&
           out->items[out->count - 2] != '.')
      out->count--;
  }
}

void write_json_table(Output *output, const Table *table) {
  Buffer *out = &output->text;
  Encoder encoder = {0};
  size_t count, *shown = table_shown_columns(table, &count);
  buffer_add(out, "[");
  for (size_t row = 0; row < table->row_count && !output->failure; row++) {
    buffer_add(out, row ? ",\n  {" : "\n  {");
    for (size_t i = 0; i < count; i++) {
      const Column *column = &table->columns.items[shown[i]];
      buffer_add(out, i ? ", " : "");
      add_text_cell(out, &encoder, COLUMN_TEXT, column->name);
      buffer_add(out, ": ");
      add_cell(out, &encoder, column->type, table_row(table, row)[shown[i]]);
    }
    buffer_add(out, "}");
    output_flush_if_full(output);
  }
  buffer_add(out, "\n]\n");
  vec_each (text, &encoder.encoded)
    vec_free(text);
  vec_free(&encoder.encoded);
  pool_free(&encoder.cells);
  free(shown);
}
