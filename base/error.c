#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void error_locate(Error *error, const char *place) {
  Error cause = *error;
  error_set(error, "%s: %s", place, cause.message);
}
