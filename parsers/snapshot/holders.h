// Names the code that holds a block of memory, from the stack that a snapshot has for it.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/snapshot/pickle.h"

typedef struct {
  const Pickle *pickle;
  TraceBuilder *builder;
  Value file_key, line_key, name_key;
  uint32_t *known; // for each value, what has been worked out of it as a stack, a frame or a file
  Buffer text;
} Holders;

Holders holders_of(const Pickle *pickle, TraceBuilder *builder);
void holders_free(Holders *holders);

// The innermost frame of the user's own code, or else of any Python code, as "file(line): function". An id
// from builder_text, or NONE if there is no such frame.
uint32_t holder_of_stack(Holders *holders, Value frames);
