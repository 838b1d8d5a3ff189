// Reads an XPlane.
#include "parsers/xplane/reader.h"
#include "tests/fuzz/one_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_and_analyze(xplane_read, data, size, size);
  return 0;
}
