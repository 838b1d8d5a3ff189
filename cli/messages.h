// What the program says on standard error.
#pragma once

#include "base/notes.h"

// One line, "tracecsv: LEVEL: TEXT", with control characters spelled out. `level` may be NULL.
void say(const char *level, const char *text);
void say_notes(const Notes *notes);
