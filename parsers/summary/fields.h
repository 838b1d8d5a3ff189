// What a column's header says that it holds, in PyTorch's words or in ours.
#pragma once

#include "core/timings.h"

typedef enum {
  FIELD_UNKNOWN,
  FIELD_NAME,
  FIELD_KIND,
  FIELD_KEY,
  FIELD_FIGURE,
  FIELD_FLOPS,
  FIELD_UNUSED
} FieldRole;

typedef struct {
  FieldRole role;
  int index; // a Key or a Figure; for FLOPs, the power of ten of their unit
  ColumnType type;
  bool is_printed; // the header is one of PyTorch's printed table
} Field;

Field field_of(Slice header);

// Takes the longest of PyTorch's headers off the start of `rest`. False if none is there.
bool take_printed_header(Slice *rest, Slice *header);

// Takes the next run of visible characters off `rest`.
bool take_word(Slice *rest, Slice *word);
