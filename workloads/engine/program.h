// The instructions of an elementwise program. Device code includes this too.
#pragma once

#include <stdint.h>

typedef enum {
  POINT_COPY,
  POINT_NEG,
  POINT_RELU,
  POINT_TANH,
  POINT_SIGMOID,
  POINT_EXP,
  POINT_FIRST_BINARY,
  POINT_ADD = POINT_FIRST_BINARY,
  POINT_SUB,
  POINT_MUL,
  POINT_DIV,
  POINT_IF_POSITIVE, // 0 where b <= 0, else a
  POINT_COUNT
} PointOp;

enum { MAX_OPERANDS = 8, MAX_INSTRUCTIONS = 16 };

// Registers below MAX_OPERANDS are the operands. Instruction i writes RESULT(i), and the last is the output.
#define RESULT(instruction) (MAX_OPERANDS + (instruction))

typedef struct {
  uint8_t op, a, b;
} Instruction;

typedef struct {
  int operand_count, count;
  Instruction instructions[MAX_INSTRUCTIONS];
} Program;
