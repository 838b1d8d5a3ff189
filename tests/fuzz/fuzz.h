// What the fuzz targets share: bytes as a source, and a check that aborts.
#pragma once

#include "parsers/input/source.h"
#include "render/formats.h"

#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Close it with source_close, even if this fails.
static inline bool source_from(Source *source, const uint8_t *data, size_t size) {
  int file = memfd_create("input", 0);
  REQUIRE(pwrite(file, data, size, 0) == (ssize_t)size);
  bool is_open = source_attach(source, file, NULL, &(Error){""});
  source_outermost(source)->owns_descriptor = true;
  return is_open;
}

// Bytes that cannot be unpacked give an empty source.
static inline Source source_of(const uint8_t *data, size_t size) {
  Source source;
  if (!source_from(&source, data, size)) {
    source_close(&source);
    REQUIRE(source_from(&source, data, 0));
  }
  return source;
}

// Whatever came in, what goes out is UTF-8.
static inline void require_valid_output(const Table *table) {
  Output output = {.descriptor = -1, .delimiter = ',', .terminal_width = 80};
  Buffer copy = {0};
  write_csv(&output, table);
  write_text_table(&output, table);
  REQUIRE(buffer_add_utf8(&copy, buffer_slice(&output.text)));
  vec_free(&copy);
  vec_free(&output.text);
}
