// A failure's message, in the caller's struct. Functions that can fail return false and fill it.
#pragma once

#include "base/text.h"

typedef struct {
  char message[2048];
} Error;

// Sets the message and returns false, for `return fail(error, ...)`.
#define fail(error, ...) (error_set((error), __VA_ARGS__), false)

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
// Puts "place: " before the message.
void error_locate(Error *error, const char *place);
