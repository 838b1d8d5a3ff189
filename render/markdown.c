#include "render/formats.h"

#include <ctype.h>

void add_markdown_text(Buffer *out, const char *text) {
  Buffer printable = {0};
  buffer_add_printable(&printable, text);
  const char *begin = buffer_text(&printable);
  for (const char *p = begin; *p; p++) {
    bool is_inside_word =
        *p == '_' && p > begin && isalnum((unsigned char)p[-1]) && isalnum((unsigned char)p[1]);
    if (*p == '<' || *p == '>' || *p == '&')
      buffer_add(out, *p == '<' ? "&lt;" : *p == '>' ? "&gt;" : "&amp;");
    else if (strchr("\\`*_[]|~$#@", *p) && !is_inside_word)
      buffer_append(out, (char[]){'\\', *p}, 2);
    else
      vec_push(out, *p);
  }
  vec_free(&printable);
}

void write_markdown_table(Output *output, const Table *table) {
  Buffer *out = &output->text;
  size_t count, *shown = table_shown_columns(table, &count);
  for (size_t i = 0; i < count; i++) {
    buffer_add(out, "| ");
    add_markdown_text(out, table->columns.items[shown[i]].name);
    buffer_add(out, i + 1 < count ? " " : " |\n");
  }
  for (size_t i = 0; i < count; i++)
    buffer_printf(out, "| %s %s", table->columns.items[shown[i]].type == COLUMN_TEXT ? "---" : "---:",
                  i + 1 < count ? "" : "|\n");
  for (size_t row = 0; row < table->row_count && !output->failure; row++) {
    for (size_t i = 0; i < count; i++) {
      ColumnType type = table->columns.items[shown[i]].type;
      Cell cell = table_row(table, row)[shown[i]];
      buffer_add(out, "| ");
      if (!column_is_text(type))
        add_number_cell(out, type, cell, output->decimal_comma ? ',' : '.');
      else if (cell.text)
        add_markdown_text(out, cell.text);
      buffer_add(out, i + 1 < count ? " " : " |\n");
    }
    output_flush_if_full(output);
  }
  free(shown);
}
