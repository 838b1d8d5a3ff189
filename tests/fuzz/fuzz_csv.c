#include "parsers/summary/csv_sheets.h"
#include "tests/fuzz/sheets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  Sheets sheets = {0};
  char delimiter = csv_find_delimiter((Slice){(const char *)data, (const char *)data + size});
  if (delimiter && csv_read_sheets(&source, delimiter, &sheets, &(Error){""}))
    use_sheets(&sheets);
  sheets_free(&sheets);
  source_close(&source);
  return 0;
}
