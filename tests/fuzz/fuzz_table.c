#include "parsers/summary/printed_tables.h"
#include "tests/fuzz/raw_tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  RawTables raw_tables = {0};
  if (printed_tables_read(&source, &raw_tables, &(Error){""}))
    use_raw_tables(&raw_tables);
  raw_tables_free(&raw_tables);
  source_close(&source);
  return 0;
}
