#include "render/output.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

void output_flush(Output *output) {
  if (output->descriptor < 0)
    return;
  for (size_t written = 0; written < output->text.count && !output->failure;) {
    ssize_t count = write(output->descriptor, output->text.items + written, output->text.count - written);
    if (count >= 0)
      written += (size_t)count;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){output->descriptor, POLLOUT, 0}, 1, -1);
    else if (errno != EINTR)
      output->failure = errno;
  }
  output->text.count = 0;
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
