// Where formatted text goes, and how it should look.
#pragma once

#include "model/table.h"

typedef struct {
  Buffer text;
  int descriptor;              // negative to keep all the text in the buffer
  int failure;                 // the errno of the first write that failed, or 0
  struct z_stream_s *deflater; // NULL unless the text is being compressed

  char delimiter;
  bool decimal_comma, byte_order_mark;
  size_t terminal_width; // 0 where lines may be any length
} Output;

void output_flush(Output *output);
// What is added between these two goes to the descriptor as gzip. The second does nothing without the first.
void output_begin_gzip(Output *output);
void output_end_gzip(Output *output);

// Call between rows.
static inline void output_flush_if_full(Output *output) {
  enum { FULL = 256 << 10 };
  if (output->text.count >= FULL)
    output_flush(output);
}

// Appends a number's digits; nothing for a blank.
void add_number_cell(Buffer *out, ColumnType type, Cell cell, char decimal_mark);
// Whether a label is a plain integer, such as a rank.
bool is_integer_text(const char *text);
// Appends text for XML, SVG or HTML, in an element or a quoted attribute.
void add_xml_text(Buffer *out, const char *text);
