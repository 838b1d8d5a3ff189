#include "workloads/engine/failure.h"

#include <stdarg.h>
#include <stdio.h>

static void (*failure_handler)(const char *message);

void engine_on_failure(void (*handler)(const char *message)) {
  failure_handler = handler;
}

_Noreturn void engine_fail(const char *format, ...) {
  static Error failure;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure.message, sizeof failure.message, format, arguments);
  va_end(arguments);
  if (failure_handler)
    failure_handler(failure.message);
  fprintf(stderr, "%s\n", failure.message);
  abort();
}
