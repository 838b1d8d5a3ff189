// Reads rocprofv3's JSON.
#include "parsers/rocprof/json.h"
#include "tests/fuzz/one_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_and_analyze(rocprof_json_read, data, size, size);
  return 0;
}
