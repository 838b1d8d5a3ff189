#include "parsers/summary/printed_tables.h"
#include "tests/fuzz/sheets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  Sheets sheets = {0};
  if (printed_tables_read(&source, &sheets, &(Error){""}))
    use_sheets(&sheets);
  sheets_free(&sheets);
  source_close(&source);
  return 0;
}
