// Reads a memory snapshot.
#include "parsers/snapshot/reader.h"
#include "tests/fuzz/one_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_and_analyze(snapshot_read, data, size, size);
  return 0;
}
