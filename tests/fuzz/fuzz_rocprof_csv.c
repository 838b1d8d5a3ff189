// Reads one of rocprofv3's CSVs.
#include "parsers/rocprof/csv.h"
#include "tests/fuzz/one_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_and_analyze(rocprof_csv_read, data, size, size);
  return 0;
}
