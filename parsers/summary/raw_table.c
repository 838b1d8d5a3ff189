#include "parsers/summary/raw_table.h"

#include "model/limits.h"
#include "parsers/summary/fields.h"

RawTable *raw_tables_add(RawTables *raw_tables) {
  vec_push(&raw_tables->list, (RawTable){.total_self_cpu = BLANK, .total_device = BLANK});
  return &vec_last(&raw_tables->list);
}

const char **raw_tables_add_row(RawTables *raw_tables, RawTable *raw_table, uint64_t line, Error *error) {
  if (++raw_tables->row_count + raw_tables->list.count > LIMIT_SUMMARY_ROWS) {
    error_set(error, "line %ju: the input passes the limit of %d rows", (uintmax_t)line, LIMIT_SUMMARY_ROWS);
    return NULL;
  }
  vec_push(&raw_table->lines, line);
  vec_extend(&raw_table->cells, raw_table->lines.count * raw_table->headers.count, "");
  return raw_table_row(raw_table, raw_table->lines.count - 1);
}

size_t raw_table_find_column(const RawTable *raw_table, const char *header) {
  for (size_t i = 0; i < raw_table->headers.count; i++)
    if (is_spelling_of(slice_of(raw_table->headers.items[i]), header))
      return i;
  return SIZE_MAX;
}

void raw_tables_free(RawTables *raw_tables) {
  vec_each (raw_table, &raw_tables->list) {
    vec_free(&raw_table->headers);
    vec_free(&raw_table->cells);
    vec_free(&raw_table->lines);
  }
  vec_free(&raw_tables->list);
  arena_free(&raw_tables->texts);
}
