#include "parsers/csv_parser.h"

#include "base/memory.h"
#include "model/limits.h"

static void *resize(void *block, size_t size) {
  return memory_resize(block, size, 1);
}

static int is_blank(unsigned char c) {
  return c == ' ';
}

static int is_nothing(unsigned char c) {
  (void)c;
  return false;
}

void csv_parser_start(struct csv_parser *parser, char delimiter, bool trims) {
  csv_init(parser, 0);
  csv_set_delim(parser, (unsigned char)delimiter);
  csv_set_space_func(parser, trims ? is_blank : is_nothing);
  csv_set_realloc_func(parser, resize);
  csv_set_blk_size(parser, MIB); // libcsv grows a cell by this much at a time
}
