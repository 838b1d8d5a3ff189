// What a column's header says that it holds, in PyTorch's words or in ours.
#pragma once

#include "model/breakdown.h"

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
  int index; // a Dimension or a Figure; for FLOPs, the power of ten of their unit
  ColumnType type;
  bool is_printed; // the header is one of PyTorch's printed table
} Field;

Field field_of(Slice header);
// Whether a header is one of our column names, which people retype: "Self CPU (us)" for self_cpu_us.
bool is_spelling_of(Slice header, const char *column);

// Such as self_cpu_ms.
bool is_time_in_other_unit(Slice header);
// Takes the longest of PyTorch's headers off the start of `rest`. False if none is there.
bool take_printed_header(Slice *rest, Slice *header);

// Takes the next run of visible characters off `rest`.
bool take_word(Slice *rest, Slice *word);
