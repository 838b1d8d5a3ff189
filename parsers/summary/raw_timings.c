#include "parsers/summary/raw_timings.h"

#include "model/trace.h"
#include "parsers/summary/fields.h"
#include "parsers/summary/quantity.h"
#include "parsers/summary/row_kinds.h"

typedef struct {
  RawTables *raw_tables;
  const RawTable *raw_table;
  Field *fields;
  Vec(TimingsRow) rows;
  unsigned present; // FIGURE_BITs
  bool has_kinds;
  int64_t rounding[FIGURE_COUNT]; // how far the sum of a column can be off
} Reading;

// Beside times that can be read, such a column is the user's own.
static bool check_time_unit(const Reading *reading, Error *error) {
  const RawTable *raw_table = reading->raw_table;
  for (size_t i = 0; i < raw_table->headers.count; i++)
    if (reading->fields[i].type == COLUMN_TIME)
      return true;
  vec_each (header, &raw_table->headers)
    if (is_time_in_other_unit(slice_of(*header)))
      return fail(error, "the column '%s' is not in microseconds; convert it, and end its name in _us",
                  *header);
  return true;
}

static bool read_fields(Reading *reading, Breakdown *timings, Error *error) {
  const RawTable *raw_table = reading->raw_table;
  for (size_t i = 0; i < raw_table->headers.count; i++) {
    Field field = reading->fields[i] = field_of(slice_of(raw_table->headers.items[i]));
    for (size_t j = 0; j < i && field.role != FIELD_UNKNOWN && field.role != FIELD_UNUSED; j++)
      if (reading->fields[j].role == field.role && reading->fields[j].index == field.index)
        return fail(error, "the columns '%s' and '%s' hold the same thing; remove one",
                    raw_table->headers.items[j], raw_table->headers.items[i]);
    if (field.role == FIELD_KEY)
      dimensions_add(&timings->grouping.by, (Dimension)field.index);
    unsigned bit = field.role == FIELD_FIGURE  ? FIGURE_BIT(field.index)
                   : field.role == FIELD_FLOPS ? FLOPS_BIT
                                               : 0;
    reading->present |= bit;
    timings->given_extras |= field.is_printed ? 0 : bit;
    reading->has_kinds |= field.role == FIELD_KIND;
  }
  timings->given_extras &= ~(FIGURE_BIT(FIGURE_WALL) - 1);
  timings->absent_figures |= ~reading->present;
  if (!(reading->present & (FIGURE_BIT(FIGURE_SELF_CPU) | FIGURE_BIT(FIGURE_CPU_TOTAL))) &&
      raw_table_find_column(raw_table, "op") != SIZE_MAX)
    return fail(
        error,
        "this is the output of another command than timings, which cannot be read back; use the trace");
  return check_time_unit(reading, error);
}

// PyTorch prints the innermost frame first.
static const char *root_first(RawTables *raw_tables, const char *stack) {
  Buffer reversed = {0};
  buffer_add_reversed(&reversed, stack, ';');
  const char *kept = arena_copy(&raw_tables->texts, buffer_slice(&reversed));
  vec_free(&reversed);
  return kept;
}

static bool read_cell(Reading *reading, Field field, const char *cell, TimingsRow *row) {
  char mark = reading->raw_tables->decimal_mark;
  Quantity quantity;
  switch (field.role) {
  case FIELD_NAME:
    row->key.name = cell;
    return *cell != '\0';
  case FIELD_KIND:
    for (row->key.kind = 0; row->key.kind < KIND_COUNT; row->key.kind++)
      if (slice_equals_ignoring_case(slice_trim(slice_of(cell)), KIND_NAMES[row->key.kind]))
        return true;
    return *cell == '\0';
  case FIELD_KEY:
    row->key.values[field.index] = !*cell ? NULL
                                   : field.index == BY_STACK && field.is_printed
                                       ? root_first(reading->raw_tables, cell)
                                       : cell;
    return true;
  case FIELD_FIGURE:
    if (!quantity_parse(slice_of(cell), field.type, mark, &quantity))
      return false;
    row->figures[field.index] = quantity.value;
    add_to(&reading->rounding[field.index], quantity.has_unit ? (quantity.precision + 1) / 2 : 1);
    return true;
  case FIELD_FLOPS:
    return quantity_parse_huge(slice_of(cell), field.index, mark, &row->flops);
  default:
    return true;
  }
}

// A row that a person added under the others: it has that name, no kind, and the sum of some column.
static bool is_total_row(const Reading *reading, const TimingsRow *row) {
  const char *name = row->key.name;
  if (row->key.kind != KIND_COUNT || reading->rows.count < 2 || !reading->raw_tables->delimiter ||
      (strcasecmp(name, "total") != 0 && strcasecmp(name, "sum") != 0 &&
       strcasecmp(name, "grand total") != 0))
    return false;
  for (Figure figure = FIGURE_CALLS; figure <= FIGURE_SELF_CPU; figure++) {
    int64_t sum = BLANK;
    vec_each (earlier, &reading->rows)
      add_recorded(&sum, earlier->figures[figure]);
    if (sum != BLANK && sum == row->figures[figure])
      return true;
  }
  return false;
}

static bool read_rows(Reading *reading, Error *error) {
  const RawTable *raw_table = reading->raw_table;
  for (size_t i = 0; i < raw_table->lines.count; i++) {
    TimingsRow row = {.key = {.name = "", .kind = KIND_COUNT}, .flops = NAN};
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
      row.figures[figure] = BLANK;
    for (size_t column = 0; column < raw_table->headers.count; column++) {
      const char *cell = raw_table_row(raw_table, i)[column];
      if (!read_cell(reading, reading->fields[column], cell, &row))
        return fail(
            error,
            "line %ju: '%.80s' cannot stand in the column '%s'; correct the cell, or remove the row if "
            "it is a total or a remark",
            (uintmax_t)raw_table->lines.items[i], cell, raw_table->headers.items[column]);
    }
    if (i + 1 == raw_table->lines.count && is_total_row(reading, &row))
      break;
    if (reading->has_kinds && row.key.kind == KIND_COUNT)
      return fail(error, "line %ju has no kind; fill it in, or remove the row if it is a remark",
                  (uintmax_t)raw_table->lines.items[i]);
    vec_push(&reading->rows, row);
  }
  return true;
}

static int64_t sum_of(const Reading *reading, Figure figure, bool device_rows) {
  int64_t sum = BLANK;
  vec_each (row, &reading->rows)
    if (!row->is_dropped && kind_is_device(row->key.kind) == device_rows)
      add_recorded(&sum, row->figures[figure]);
  return sum;
}

static bool has_host_row(const Reading *reading) {
  vec_each (row, &reading->rows)
    if (!kind_is_device(row->key.kind))
      return true;
  return false;
}

// By how much a sum exceeds a total, beyond what rounding explains. A footer has four digits or more.
static double excess(int64_t sum, int64_t total, int64_t rounding) {
  double gap = (double)sum - (double)total, slack = (double)rounding + fabs((double)total) / 2000;
  return sum == BLANK || total == BLANK || fabs(gap) <= slack ? 0 : gap;
}

// Shares are rounded to a hundredth of a percent.
static bool shares_fall_short(const Reading *reading, Figure share) {
  int64_t sum = sum_of(reading, share, false);
  return sum > 0 && sum < 10000 - (int64_t)reading->rows.count / 2 - 1;
}

// A span's total is the self time of rows that it holds. One that may recur inside itself counts some twice,
// which a profiler's step never does.
static bool step_holds_unlisted_rows(const Reading *reading, int64_t self_cpu) {
  vec_each (row, &reading->rows)
    if (strcmp(row->key.name, STEP_ROW) == 0 &&
        excess(self_cpu, row->figures[FIGURE_CPU_TOTAL], reading->rounding[FIGURE_SELF_CPU]) < 0)
      return true;
  return false;
}

// Finds the totals, and whether the rows fall short of them.
static void check_totals(const Reading *reading, Breakdown *timings) {
  const RawTable *raw_table = reading->raw_table;
  int64_t self_cpu = sum_of(reading, FIGURE_SELF_CPU, false),
          shares = sum_of(reading, FIGURE_SELF_CPU_PCT, false);
  int64_t held = sum_of(reading, FIGURE_SELF_DEVICE, false),
          done = sum_of(reading, FIGURE_DEVICE_TOTAL, true);
  int64_t device_rounding = reading->rounding[FIGURE_DEVICE_TOTAL];
  bool is_cut =
      raw_table->lacks_rows ||
      excess(or_zero(done),
             done == BLANK && held > 0 && raw_table->total_device != BLANK ? BLANK : raw_table->total_device,
             device_rounding) < 0;
  if (raw_table->total_self_cpu != BLANK)
    is_cut |= excess(self_cpu, raw_table->total_self_cpu, reading->rounding[FIGURE_SELF_CPU]) < 0;
  else
    is_cut |=
        !reading->raw_tables->delimiter || shares_fall_short(reading, FIGURE_SELF_CPU_PCT) ||
        (shares == BLANK && (step_holds_unlisted_rows(reading, self_cpu) ||
                             (reading->has_kinds && shares_fall_short(reading, FIGURE_SELF_DEVICE_PCT))));
  if (reading->has_kinds && held != BLANK)
    is_cut |= excess(or_zero(done), held, device_rounding) != 0;
  if (excess(done, raw_table->total_device, device_rounding) > 0)
    defects_note(&reading->raw_tables->defects, DEFECT_DEVICE_ROWS_EXCEED_TOTAL, raw_table->lines.items[0]);
  is_cut |= reading->has_kinds && !has_host_row(reading);
  timings->cut_tables |= is_cut;
  timings->may_be_cut |= !is_cut && raw_table->total_self_cpu == BLANK && shares == BLANK;
  if (is_cut)
    timings->guessed_totals |= (raw_table->total_self_cpu == BLANK ? FIGURE_BIT(FIGURE_SELF_CPU) : 0) |
                               (raw_table->total_device == BLANK ? FIGURE_BIT(FIGURE_SELF_DEVICE) : 0);
  int64_t implied = is_cut && shares > 0 ? scaled(self_cpu, 10000, shares) : self_cpu;
  add_to(&timings->totals.self_cpu,
         or_zero(raw_table->total_self_cpu != BLANK ? raw_table->total_self_cpu : implied));
  add_to(&timings->totals.device,
         or_zero(raw_table->total_device != BLANK ? raw_table->total_device : max_i64(held, done)));
}

static void add_rows(const Reading *reading, const char *table_number, Breakdown *timings) {
  Pool cut_keys = {0};
  Vec(uint32_t) occurrences = {0};
  vec_each (row, &reading->rows) {
    if (row->is_dropped)
      continue;
    row->key.values[BY_TABLE] = table_number ? table_number : row->key.values[BY_TABLE];
    if (ends_with(row->key.name, "...")) {
      uint32_t id = pool_intern(&cut_keys, &(uint32_t){breakdown_find(timings, &row->key)}, sizeof(uint32_t));
      vec_extend(&occurrences, id + 1, 0);
      row->key.occurrence = occurrences.items[id]++;
    }
    Row part = {.flops = row->flops, .traffic = NAN, .table_parts = 1};
    memcpy(part.figures, row->figures, sizeof part.figures);
    breakdown_add_part(timings, breakdown_row(timings, &row->key), &part);
  }
  pool_free(&cut_keys);
  vec_free(&occurrences);
}

bool raw_tables_to_timings(RawTables *raw_tables, size_t first, size_t end, Breakdown *timings,
                           Error *error) {
  bool succeeded = true;
  if (end - first > 1)
    dimensions_add(&timings->grouping.by, BY_TABLE);
  for (size_t i = first; i < end && succeeded; i++) {
    const RawTable *raw_table = &raw_tables->list.items[i];
    Reading reading = {.raw_tables = raw_tables,
                       .raw_table = raw_table,
                       .fields = NEW_ZEROED(Field, raw_table->headers.count)};
    succeeded = read_fields(&reading, timings, error) && read_rows(&reading, error);
    if (succeeded && reading.rows.count > 0) {
      char number[NUMBER_TEXT_SIZE];
      decimal_format(number, (int64_t)(i - first + 1), 0, '.');
      if (!reading.has_kinds)
        infer_row_kinds(reading.rows.items, reading.rows.count);
      check_totals(&reading, timings);
      add_rows(&reading, end - first > 1 ? number : NULL, timings);
    }
    free(reading.fields);
    vec_free(&reading.rows);
  }
  timings->sources = 1;
  return succeeded;
}

bool raw_tables_printed_cells(const RawTables *raw_tables, Table *table) {
  bool are_several = raw_tables->list.count > 1;
  table_add_columns(table, &DIMENSIONS[BY_TABLE].column, are_several);
  vec_each (raw_table, &raw_tables->list) {
    vec_each (header, &raw_table->headers) {
      Field field = field_of(slice_of(*header));
      if (!field.is_printed && field.role != FIELD_KEY)
        return false;
      if (table_find_column(table, slice_of(*header)) == SIZE_MAX)
        table_add_columns(
            table, &(Column){*header, field.role == FIELD_NAME ? COLUMN_TEXT : COLUMN_VERBATIM, SHOWN}, 1);
    }
  }
  vec_each (raw_table, &raw_tables->list) {
    char number[NUMBER_TEXT_SIZE];
    decimal_format(number, raw_table - raw_tables->list.items + 1, 0, '.');
    for (size_t i = 0; i < raw_table->lines.count; i++) {
      Cell *row = table_add_row(table);
      row[0] = table_text(table, number);
      for (size_t column = 0; column < raw_table->headers.count; column++)
        row[table_find_column(table, slice_of(raw_table->headers.items[column]))] =
            table_text(table, raw_table_row(raw_table, i)[column]);
    }
  }
  return true;
}
