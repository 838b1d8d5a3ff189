#include "render/output.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

static void write_bytes(Output *output, const void *bytes, size_t length) {
  for (size_t written = 0; written < length && !output->failure;) {
    ssize_t count = write(output->descriptor, (const char *)bytes + written, length - written);
    if (count >= 0)
      written += (size_t)count;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){output->descriptor, POLLOUT, 0}, 1, -1);
    else if (errno != EINTR)
      output->failure = errno;
  }
}

static void write_deflated(Output *output, int flush) {
  z_stream *stream = output->deflater;
  stream->next_in = (Bytef *)output->text.items;
  stream->avail_in = (uInt)output->text.count;
  do {
    Bytef block[32 << 10];
    stream->next_out = block;
    stream->avail_out = sizeof block;
    deflate(stream, flush);
    write_bytes(output, block, sizeof block - stream->avail_out);
  } while (stream->avail_out == 0);
}

void output_flush(Output *output) {
  if (output->descriptor < 0)
    return;
  if (output->deflater)
    write_deflated(output, Z_NO_FLUSH);
  else
    write_bytes(output, output->text.items, output->text.count);
  output->text.count = 0;
}

void output_begin_gzip(Output *output) {
  enum { LEVEL = 4, WITH_GZIP_HEADER = 16 };
  output_flush(output);
  output->deflater = NEW_ZEROED(z_stream, 1);
  if (deflateInit2(output->deflater, LEVEL, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    memory_exhausted();
}

void output_end_gzip(Output *output) {
  if (!output->deflater)
    return;
  output_flush(output);
  write_deflated(output, Z_FINISH);
  deflateEnd(output->deflater);
  free(output->deflater);
  output->deflater = NULL;
}

void add_number_cell(Buffer *out, ColumnType type, Cell cell, char decimal_mark) {
  if (cell_is_blank(type, cell))
    return;
  if (type == COLUMN_HUGE) {
    buffer_printf(out, "%.0f", cell.real);
    return;
  }
  int decimals = type == COLUMN_INTEGER ? 0 : type == COLUMN_PERCENT ? 2 : 3;
  for (; type == COLUMN_COUNT && decimals > 0 && cell.number % 10 == 0; decimals--)
    cell.number /= 10;
  vec_reserve(out, out->count + NUMBER_TEXT_SIZE + 1);
  out->count += decimal_format(out->items + out->count, cell.number, decimals, decimal_mark);
}

bool is_integer_text(const char *text) {
  enum { EXACT_DIGITS = 15 }; // what spreadsheets and JavaScript keep
  text += *text == '-';
  size_t digits = strspn(text, "0123456789");
  return digits > 0 && digits <= EXACT_DIGITS && text[digits] == '\0' && (*text != '0' || digits == 1);
}

void add_xml_text(Buffer *out, const char *text) {
  Buffer printable = {0};
  buffer_add_printable(&printable, text);
  for (const char *p = buffer_text(&printable); *p; p++) {
    bool is_noncharacter = starts_with(p, "\xEF\xBF\xBE") || starts_with(p, "\xEF\xBF\xBF");
    if (is_noncharacter) {
      buffer_add(out, REPLACEMENT_CHARACTER);
      p += 2;
    } else if (strchr("&<>\"'", *p)) {
      buffer_printf(out, "&#%d;", *p);
    } else {
      vec_push(out, *p);
    }
  }
  vec_free(&printable);
}
