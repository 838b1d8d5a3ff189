#include "parsers/stored/stored_trace.h"

#include <assert.h>
#include <zlib.h>

#define TEXTS "texts"
#define LOWEST "-" // stands for INT64_MIN, which has no opposite to parse

static const size_t FIELD_SIZES[] = {[FIELD_NUMBER] = sizeof(int64_t),
                                     [FIELD_SMALL] = sizeof(uint32_t),
                                     [FIELD_FLAG] = sizeof(bool),
                                     [FIELD_REAL] = sizeof(double),
                                     [FIELD_TEXT] = sizeof(const char *)};

const RowLayout NUMBER_LIST = {&(const StoredField){"number", FIELD_NUMBER, 0}, 1, sizeof(int64_t),
                               &(const int64_t){0}};
const RowLayout TEXT_LIST = {&(const StoredField){"text", FIELD_TEXT, 0}, 1, sizeof(char *),
                             &(char *const){NULL}};

typedef union {
  int64_t number; // also the bits of a real
  uint32_t small;
  bool flag;
  const char *text;
} Value;

void stored_trace_free(StoredTrace *stored) {
  pool_free(&stored->texts);
  pool_free(&stored->names);
  vec_free(&stored->table_of_name);
  vec_free(&stored->tables);
  pool_free(&stored->written);
}

bool fail_as_damaged_summary(Error *error) {
  return fail(error, "this summary is damaged or cut short; make it again with tracecsv reduce");
}

static bool name_table(StoredTrace *stored, Slice name, size_t table) {
  if (pool_intern_slice(&stored->names, name) < stored->table_of_name.count)
    return false;
  vec_push(&stored->table_of_name, (uint32_t)table);
  return true;
}

static void pack(StoredTrace *stored, const char *name, Slice text) {
  uLongf length = compressBound(slice_length(text));
  Bytef *packed = NEW_ARRAY(Bytef, length);
  if (compress(packed, &length, (const Bytef *)text.begin, slice_length(text)) != Z_OK)
    memory_exhausted();
  uint32_t table = pool_intern(&stored->written, packed, length);
  vec_extend(&stored->tables, (size_t)table + 1,
             (StoredTable){pool_slice(&stored->written, table), slice_length(text)});
  bool is_new = name_table(stored, slice_of(name), table);
  assert(is_new);
  free(packed);
}

static bool is_blank(RowLayout layout, const StoredField *field, const char *row) {
  return memcmp(row + field->offset, (const char *)layout.blank + field->offset, FIELD_SIZES[field->type]) ==
         0;
}

// Every cell is an integer, or empty for a blank.
static void add_cell(Buffer *out, StoredTrace *stored, const StoredField *field, const char *row) {
  Value value = {0};
  memcpy(&value, row + field->offset, FIELD_SIZES[field->type]);
  int64_t number = field->type == FIELD_TEXT ? pool_intern_text(&stored->texts, value.text) : value.number;
  char digits[NUMBER_TEXT_SIZE] = LOWEST;
  if (number != INT64_MIN)
    decimal_format(digits, number, 0, '.');
  buffer_add(out, digits);
}

// A line for each column. The first gives the number of rows, so it is never left out.
void stored_put(StoredTrace *stored, const char *name, RowLayout layout, const void *rows, size_t count) {
  Buffer text = {0};
  for (const StoredField *field = layout.fields; field < layout.fields + layout.field_count; field++) {
    size_t before = text.count;
    bool is_needed = field == layout.fields;
    buffer_add(&text, field->name);
    for (size_t i = 0; i < count; i++) {
      const char *row = (const char *)rows + i * layout.row_size;
      vec_push(&text, '\t');
      if (!is_blank(layout, field, row)) {
        add_cell(&text, stored, field, row);
        is_needed = true;
      }
    }
    vec_push(&text, '\n');
    text.count = is_needed ? text.count : before;
  }
  pack(stored, name, buffer_slice(&text));
  vec_free(&text);
}

void stored_trace_write(StoredTrace *stored, Buffer *out) {
  Buffer texts = {0};
  for (uint32_t id = 0; id < pool_count(&stored->texts); id++)
    buffer_append(&texts, pool_text(&stored->texts, id), slice_length(pool_slice(&stored->texts, id)) + 1);
  pack(stored, TEXTS, buffer_slice(&texts));
  vec_free(&texts);
  vec_each (table, &stored->tables) {
    buffer_printf(out, "%zu\t%zu", slice_length(table->packed), table->size);
    for (uint32_t name = 0; name < pool_count(&stored->names); name++)
      if (stored->table_of_name.items[name] == table - stored->tables.items)
        buffer_printf(out, "\t%s", pool_text(&stored->names, name));
    buffer_add(out, "\n");
    buffer_add_slice(out, table->packed);
  }
}

bool stored_has(const StoredTrace *stored, const char *name) {
  return pool_find(&stored->names, name, strlen(name)) != NONE;
}

// Leaves `text` empty if there is no such table. zlib's checksum finds damage.
static bool unpack(const StoredTrace *stored, const char *name, Buffer *text) {
  uint32_t id = pool_find(&stored->names, name, strlen(name));
  if (id == NONE)
    return true;
  StoredTable table = stored->tables.items[stored->table_of_name.items[id]];
  uLongf length = table.size;
  vec_reserve(text, table.size + 1);
  text->count = table.size;
  return uncompress((Bytef *)text->items, &length, (const Bytef *)table.packed.begin,
                    slice_length(table.packed)) == Z_OK &&
         length == table.size;
}

static bool take_size(Slice *line, size_t most, size_t *size) {
  Slice digits;
  int64_t number;
  if (!slice_split(line, '\t', &digits) || !decimal_parse(digits.begin, digits.end, 0, &number))
    return false;
  *size = (size_t)number;
  return number >= 0 && *size <= most;
}

static bool take_table(StoredTrace *stored, Slice *rest) {
  enum { MOST_DEFLATION = 1032 };
  Slice line;
  size_t length, size;
  if (!slice_split(rest, '\n', &line) || !rest->begin || !take_size(&line, slice_length(*rest), &length) ||
      !take_size(&line, length * MOST_DEFLATION, &size))
    return false;
  for (Slice name; slice_split(&line, '\t', &name);)
    if (!name_table(stored, name, stored->tables.count))
      return false;
  vec_push(&stored->tables, (StoredTable){{rest->begin, rest->begin + length}, size});
  rest->begin += length;
  return true;
}

bool stored_trace_open(StoredTrace *stored, Slice bytes, Error *error) {
  bool is_sound = true;
  while (is_sound && slice_length(bytes) > 0)
    is_sound = take_table(stored, &bytes);
  Buffer texts = {0};
  is_sound = is_sound && stored_has(stored, TEXTS) && unpack(stored, TEXTS, &texts);
  for (size_t start = 0; is_sound && start < texts.count; start += strlen(texts.items + start) + 1)
    pool_intern_text(&stored->texts, buffer_text(&texts) + start);
  vec_free(&texts);
  return is_sound || fail_as_damaged_summary(error);
}

static bool read_cell(const StoredTrace *stored, const StoredField *field, Slice cell, char *row) {
  Value value = {INT64_MIN};
  if (!decimal_parse(cell.begin, cell.end, 0, &value.number) && !slice_equals(cell, LOWEST))
    return false;
  if (field->type == FIELD_TEXT && (uint64_t)value.number >= pool_count(&stored->texts))
    return false;
  if (field->type == FIELD_TEXT)
    value.text = pool_text(&stored->texts, (uint32_t)value.number);
  else if (field->type == FIELD_FLAG)
    value.flag = value.number != 0;
  memcpy(row + field->offset, &value, FIELD_SIZES[field->type]);
  return true;
}

// `line` starts with the column's name. A column that the layout lacks is passed over.
static bool read_column(const StoredTrace *stored, RowLayout layout, Slice line, char *rows, size_t count) {
  Slice name, cell;
  slice_split(&line, '\t', &name);
  for (const StoredField *field = layout.fields; field < layout.fields + layout.field_count; field++) {
    if (!slice_equals(name, field->name))
      continue;
    for (size_t i = 0; i < count; i++)
      if (!slice_split(&line, '\t', &cell) ||
          (slice_length(cell) > 0 && !read_cell(stored, field, cell, rows + i * layout.row_size)))
        return false;
    break;
  }
  return true;
}

void *stored_get(const StoredTrace *stored, const char *name, RowLayout layout, size_t *count, Error *error) {
  Buffer text = {0};
  bool is_sound = unpack(stored, name, &text);
  *count = 0;
  for (size_t i = 0; is_sound && i < text.count && text.items[i] != '\n'; i++)
    *count += text.items[i] == '\t';
  char *rows = memory_resize(NULL, *count, layout.row_size);
  for (size_t i = 0; i < *count; i++)
    memcpy(rows + i * layout.row_size, layout.blank, layout.row_size);
  for (Slice rest = buffer_slice(&text), line; is_sound && slice_split(&rest, '\n', &line);)
    is_sound = read_column(stored, layout, line, rows, *count);
  vec_free(&text);
  if (is_sound)
    return rows;
  free(rows);
  *count = 0;
  fail_as_damaged_summary(error);
  return NULL;
}

bool stored_get_one(const StoredTrace *stored, const char *name, RowLayout layout, void *row, Error *error) {
  size_t count;
  void *rows = stored_get(stored, name, layout, &count, error);
  if (count == 1)
    memcpy(row, rows, layout.row_size);
  free(rows);
  return count == 1 || fail_as_damaged_summary(error);
}
