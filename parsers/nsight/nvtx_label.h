// The labels of NVTX and ROCTX ranges. PyTorch's emit_nvtx() adds to an op's name:
//   aten::addmm, seq = 8, op_id = 6, sizes = [[128], [32, 64]], input_op_ids = [(0,-1), (3,0)]
#pragma once

#include "parsers/builder/builder.h"

typedef struct {
  Slice name;
  Slice shapes;            // `begin` is NULL if there are none
  int64_t sequence, op_id; // or BLANK
  Kind kind;               // an op or an annotation
} NvtxLabel;

NvtxLabel nvtx_parse_label(Slice text);
// Once all ranges are added: marks the backward ops, whose sequence numbers are those of their forward ops.
void nvtx_mark_backward_ops(TraceBuilder *builder);
