// Shapes that do not fit, memory that runs out and a device that fails leave no way on.
#pragma once

#include "base/error.h"

// The handler gets the message and must not return. The default prints it and aborts.
void engine_on_failure(void (*handler)(const char *message));
_Noreturn void engine_fail(const char *format, ...) PRINTF_LIKE(1);
