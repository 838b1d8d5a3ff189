// Reads compressed files and archives, both as a file and as a stream.
#include "model/limits.h"
#include "parsers/readers.h"
#include "parsers/trace_files.h"
#include "tests/fuzz/fuzz.h"

static bool take_trace(void *context, Trace *trace, Error *error) {
  Buffer copy = {0};
  REQUIRE(buffer_add_utf8(&copy, slice_of(trace_text(trace, trace->member))));
  vec_free(&copy);
  return true;
}

static bool take_raw_tables(void *context, RawTables *raw_tables, Error *error) {
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // Nearly all of the allowance for expansion counts as used, so that a bomb is refused within a moment.
  const uint64_t UNPACKED = EXPANSION_FREE_BYTES - MIB;
  for (int way = 0; way < 3; way++) {
    Source source;
    Error error;
    Input input = {.label = "input", .source = &source};
    bool is_open = source_from(&source, data, size);
    source_outermost(&source)->unpacked_bytes = UNPACKED;
    source.is_seekable &= way != 1;
    if (is_open && way < 2 && detect_input(&source, &input.format, &error))
      input_read(&input, &(Recipient){&(TraceNeeds){0}, 1, take_trace, take_raw_tables}, &error);
    if (is_open && way == 2 && judge_file("a.json", &source, &input.format, &error) == FILE_IS_ARCHIVE)
      judge_archive("a.tar", &source);
    pool_free(&input.warnings);
    source_close(&source);
  }
  return 0;
}
