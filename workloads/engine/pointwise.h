// Every elementwise op, and every fused chain of them, is a short program that a back end runs.
#pragma once

#include "workloads/engine/program.h"
#include "workloads/engine/tensor.h"

typedef struct {
  const Tensor *tensor; // or NULL for the constant
  float constant;
} Operand;

extern const Program COPY_PROGRAM;

// As in a saved graph: "add(0,1) tanh(8)".
void program_print(const Program *program, Buffer *out);
bool program_parse(const char *text, int operand_count, Program *program);
// The name of the op without "aten::".
const char *point_op_name(PointOp op);
// How many arguments that op takes. A third is its alpha.
int point_op_argument_count(PointOp op);

// The loop over `out`, with axes merged wherever every tensor allows it. It has at least one axis.
typedef struct {
  Shape shape;
  int64_t strides[MAX_OPERANDS + 1][MAX_RANK]; // each operand's, 0 where it is broadcast; then those of `out`
} Iteration;

Iteration pointwise_iteration(const Operand *operands, int operand_count, const Tensor *out);
