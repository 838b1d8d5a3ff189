#include "model/table.h"

#include "base/sort.h"

#include <assert.h>

bool cell_is_blank(ColumnType type, Cell cell) {
  return column_is_text(type) ? !cell.text : type == COLUMN_HUGE ? isnan(cell.real) : cell.number == BLANK;
}

static bool holds_integers(ColumnType type) {
  return !column_is_text(type) && type != COLUMN_HUGE;
}

void table_add_columns(Table *table, const Column *columns, size_t count) {
  for (size_t i = 0; i < count; i++) {
    vec_push(&table->columns, columns[i]);
    vec_last(&table->columns).name = pool_keep(&table->texts, columns[i].name);
  }
}

void table_free(Table *table) {
  vec_free(&table->columns);
  vec_free(&table->cells);
  vec_free(&table->picked);
  pool_free(&table->texts);
  table->row_count = 0;
}

Cell *table_add_row(Table *table) {
  table->cells.count += table->columns.count;
  vec_reserve(&table->cells, table->cells.count);
  Cell *row = table_row(table, table->row_count++);
  for (size_t i = 0; i < table->columns.count; i++) {
    ColumnType type = table->columns.items[i].type;
    row[i] = holds_integers(type)  ? (Cell){.number = BLANK}
             : type == COLUMN_HUGE ? (Cell){.real = NAN}
                                   : (Cell){0};
  }
  return row;
}

void table_widen(Table *table, const Column *columns, size_t count) {
  Cell *cells = table->cells.items;
  size_t rows = table->row_count, width = table->columns.count;
  table->cells = (typeof(table->cells)){0};
  table->row_count = 0;
  table_add_columns(table, columns, count);
  for (size_t row = 0; row < rows; row++)
    memcpy(table_add_row(table), cells + row * width, width * sizeof *cells);
  free(cells);
}

Cell *table_row_for(Table *table, Pool *index, const void *key, size_t size) {
  uint32_t row = pool_intern(index, key, size);
  return row < table->row_count ? table_row(table, row) : table_add_row(table);
}

void table_copy_rows(Table *table, const Table *from) {
  assert(table->columns.count == from->columns.count);
  const Cell *above = NULL;
  for (size_t i = 0; i < from->row_count; i++) {
    const Cell *cells = table_row(from, i);
    Cell *row = table_add_row(table);
    for (size_t column = 0; column < from->columns.count; column++)
      row[column] = !column_is_text(from->columns.items[column].type) ? cells[column]
                    : above && above[column].text == cells[column].text
                        ? (row - from->columns.count)[column]
                        : table_text(table, cells[column].text);
    above = cells;
  }
}

void table_take_rows(Table *table, Table *from) {
  if (table->row_count > 0 || from->row_count == 0) {
    table_copy_rows(table, from);
    table_truncate(from, 0);
    return;
  }
  Table empty = *table;
  *table = *from;
  *from = empty;
}

size_t table_find_column(const Table *table, Slice name) {
  for (size_t i = 0; i < table->columns.count; i++)
    if (slice_equals_ignoring_case(name, table->columns.items[i].name))
      return i;
  return SIZE_MAX;
}

bool table_require_column(const Table *table, Slice name, size_t *column, Error *error) {
  *column = table_find_column(table, name);
  if (*column != SIZE_MAX)
    return true;
  Buffer names = {0};
  vec_each (known, &table->columns)
    buffer_printf(&names, "%s%s", names.count ? ", " : "", known->name);
  error_set(error, "there is no column '%.*s'; choose from %s", (int)slice_length(name), name.begin,
            buffer_text(&names));
  vec_free(&names);
  return false;
}

bool table_pick_columns(Table *table, const char *list, Error *error) {
  table->picked.count = 0;
  for (Slice rest = slice_of(list), name; slice_split(&rest, ',', &name);) {
    size_t first = 0, last = table->columns.count - 1;
    if (!slice_equals_ignoring_case(slice_trim(name), "all")) {
      if (!table_require_column(table, slice_trim(name), &first, error))
        return false;
      last = first;
    }
    for (size_t column = first; column <= last; column++)
      vec_push(&table->picked, column);
  }
  return true;
}

size_t *table_shown_columns(const Table *table, size_t *count) {
  size_t *shown = NEW_ARRAY(size_t, max_size(table->columns.count, table->picked.count));
  *count = 0;
  vec_each (column, &table->picked)
    shown[(*count)++] = *column;
  for (size_t i = 0; i < table->columns.count && table->picked.count == 0; i++)
    if (table->columns.items[i].visibility != EXTRA)
      shown[(*count)++] = i;
  return shown;
}

static int compare_cells(ColumnType type, Cell a, Cell b) {
  if (column_is_text(type))
    return type == COLUMN_TEXT ? compare_text(a.text, b.text) : compare_naturally(a.text, b.text);
  return type == COLUMN_HUGE ? (a.real > b.real) - (a.real < b.real) : compare_i64(a.number, b.number);
}

typedef struct {
  const Table *table;
  const SortKey *keys;
  size_t key_count;
} Ordering;

static bool row_precedes(const void *context, uint32_t a, uint32_t b) {
  const Ordering *ordering = context;
  const Cell *row_a = table_row(ordering->table, a), *row_b = table_row(ordering->table, b);
  for (const SortKey *key = ordering->keys; key < ordering->keys + ordering->key_count; key++) {
    ColumnType type = ordering->table->columns.items[key->column].type;
    bool a_is_blank = cell_is_blank(type, row_a[key->column]);
    if (a_is_blank != cell_is_blank(type, row_b[key->column]))
      return !a_is_blank;
    int order = compare_cells(type, row_a[key->column], row_b[key->column]);
    if (order != 0)
      return key->descending ? order > 0 : order < 0;
  }
  return false;
}

void table_sort(Table *table, const SortKey *keys, size_t key_count) {
  uint32_t *rows = rows_in_order(table->row_count);
  sort_rows(rows, table->row_count, row_precedes, &(Ordering){table, keys, key_count});
  table_reorder(table, rows);
  free(rows);
}

void table_reorder(Table *table, const uint32_t *rows) {
  size_t width = table->columns.count;
  Cell *sorted = NEW_ARRAY(Cell, table->cells.count);
  for (size_t i = 0; i < table->row_count; i++)
    memcpy(sorted + i * width, table_row(table, rows[i]), width * sizeof(Cell));
  free(table->cells.items);
  table->cells.items = sorted;
  table->cells.capacity = table->cells.count;
  table->is_outline = false;
}

void table_keep_rows(Table *table, bool (*keep)(void *context, const Cell *row), void *context) {
  size_t kept = 0;
  for (size_t i = 0; i < table->row_count; i++)
    if (keep(context, table_row(table, i)))
      memmove(table_row(table, kept++), table_row(table, i), table->columns.count * sizeof(Cell));
  table->is_outline &= kept == table->row_count;
  table_truncate(table, kept);
}

void table_truncate(Table *table, size_t row_count) {
  table->row_count = min_size(table->row_count, row_count);
  table->cells.count = table->row_count * table->columns.count;
}

bool table_column_is_blank(const Table *table, size_t column) {
  for (size_t i = 0; i < table->row_count; i++)
    if (!cell_is_blank(table->columns.items[column].type, table_row(table, i)[column]))
      return false;
  return true;
}

int64_t table_sum(const Table *table, size_t column) {
  int64_t sum = BLANK;
  for (size_t i = 0; i < table->row_count; i++)
    add_recorded(&sum, table_row(table, i)[column].number);
  return sum;
}

bool table_check_range(const Table *table, Error *error) {
  for (size_t i = 0; i < table->cells.count; i++) {
    if (table->cells.items[i].number != INT64_MAX)
      continue;
    const Column *column = &table->columns.items[i % table->columns.count];
    if (holds_integers(column->type))
      return fail(error,
                  "%s is too large for 64 bits, so the input's figures cannot be real; check their unit",
                  column->name);
  }
  return true;
}
