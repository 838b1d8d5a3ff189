#include "parsers/summary/csv_tables.h"
#include "tests/fuzz/raw_tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  RawTables raw_tables = {0};
  char delimiter = csv_find_delimiter((Slice){(const char *)data, (const char *)data + size});
  if (delimiter && csv_read_raw_tables(&source, delimiter, &raw_tables, &(Error){""}))
    use_raw_tables(&raw_tables);
  raw_tables_free(&raw_tables);
  source_close(&source);
  return 0;
}
