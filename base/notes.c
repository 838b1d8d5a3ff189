#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

void notes_add(Notes *notes, const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  pool_intern_text(notes, text);
}

void notes_add_all(Notes *notes, const Notes *more) {
  for (uint32_t i = 0; i < pool_count(more); i++)
    pool_intern_text(notes, pool_text(more, i));
}
