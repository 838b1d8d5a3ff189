#include "parsers/summary/sheet.h"

#include "model/limits.h"
#include "parsers/summary/fields.h"

Sheet *sheets_add(Sheets *sheets) {
  vec_push(&sheets->list, (Sheet){.total_self_cpu = BLANK, .total_device = BLANK});
  return &vec_last(&sheets->list);
}

const char **sheets_add_row(Sheets *sheets, Sheet *sheet, uint64_t line, Error *error) {
  if (++sheets->row_count + sheets->list.count > LIMIT_SUMMARY_ROWS) {
    error_set(error, "line %ju: the input passes the limit of %d rows", (uintmax_t)line, LIMIT_SUMMARY_ROWS);
    return NULL;
  }
  vec_push(&sheet->lines, line);
  vec_extend(&sheet->cells, sheet->lines.count * sheet->headers.count, "");
  return sheet_row(sheet, sheet->lines.count - 1);
}

size_t sheet_find_column(const Sheet *sheet, const char *header) {
  for (size_t i = 0; i < sheet->headers.count; i++)
    if (is_spelling_of(slice_of(sheet->headers.items[i]), header))
      return i;
  return SIZE_MAX;
}

void sheets_free(Sheets *sheets) {
  vec_each (sheet, &sheets->list) {
    vec_free(&sheet->headers);
    vec_free(&sheet->cells);
    vec_free(&sheet->lines);
  }
  vec_free(&sheets->list);
  arena_free(&sheets->texts);
}
