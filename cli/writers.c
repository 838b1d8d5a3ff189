#include "cli/writers.h"

#include "render/formats.h"

void write_table(Output *output, const Table *table, Format format) {
  if (format == FORMAT_TABLE)
    write_text_table(output, table);
  else if (format == FORMAT_MARKDOWN)
    write_markdown_table(output, table);
  else if (format == FORMAT_JSON)
    write_json_table(output, table);
  else
    write_csv(output, table);
}

bool write_rows(Output *output, Result *result, const Options *options) {
  write_table(output, &result->table, options->format);
  return false;
}
