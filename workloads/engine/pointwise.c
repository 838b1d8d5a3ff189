#include "workloads/engine/pointwise.h"

const Program COPY_PROGRAM = {1, 1, {{POINT_COPY, 0, 0}}};

static const char *const NAMES[POINT_COUNT] = {"clone", "neg", "relu", "tanh", "sigmoid",           "exp",
                                               "add",   "sub", "mul",  "div",  "threshold_backward"};

const char *point_op_name(PointOp op) {
  return NAMES[op];
}

int point_op_argument_count(PointOp op) {
  return op < POINT_FIRST_BINARY ? 1 : op == POINT_ADD || op == POINT_SUB ? 3 : 2;
}

void program_print(const Program *program, Buffer *out) {
  for (int i = 0; i < program->count; i++) {
    Instruction step = program->instructions[i];
    buffer_printf(out, step.op < POINT_FIRST_BINARY ? "%s%s(%d)" : "%s%s(%d,%d)", i ? " " : "",
                  NAMES[step.op], step.a, step.b);
  }
}

static bool parse_register(const char **p, const Program *program, uint8_t *result) {
  char *end;
  long number = strtol(*p + 1, &end, 10);
  bool is_set = number >= 0 &&
                (number < program->operand_count || (number >= RESULT(0) && number < RESULT(program->count)));
  bool has_digits = end > *p + 1;
  *result = (uint8_t)number;
  *p = end;
  return is_set && has_digits;
}

bool program_parse(const char *text, int operand_count, Program *program) {
  *program = (Program){.operand_count = operand_count};
  for (const char *p = text; *p && program->count < MAX_INSTRUCTIONS; p += *p == ' ') {
    Instruction step = {0};
    Slice name = {p, p + strcspn(p, "(")};
    while (step.op < POINT_COUNT && !slice_equals(name, NAMES[step.op]))
      step.op++;
    p = name.end;
    if (step.op == POINT_COUNT || *p != '(' || !parse_register(&p, program, &step.a))
      return false;
    step.b = step.a;
    if ((step.op >= POINT_FIRST_BINARY && (*p != ',' || !parse_register(&p, program, &step.b))) ||
        *p++ != ')')
      return false;
    program->instructions[program->count++] = step;
    if (!*p)
      return operand_count <= MAX_OPERANDS;
  }
  return false;
}

Iteration pointwise_iteration(const Operand *operands, int operand_count, const Tensor *out) {
  Iteration loop = {0};
  for (int axis = -out->shape.rank; axis < 0; axis++) {
    int64_t size = size_of(out, axis), strides[MAX_OPERANDS + 1];
    if (size == 1)
      continue;
    bool merges = loop.shape.rank > 0;
    for (int i = 0; i <= operand_count; i++) {
      const Tensor *tensor = i < operand_count ? operands[i].tensor : out;
      strides[i] =
          tensor && tensor->shape.rank >= -axis && size_of(tensor, axis) > 1 ? stride_of(tensor, axis) : 0;
      merges = merges && loop.strides[i][loop.shape.rank - 1] == strides[i] * size;
    }
    int last = merges ? loop.shape.rank - 1 : loop.shape.rank++;
    loop.shape.sizes[last] = merges ? loop.shape.sizes[last] * size : size;
    for (int i = 0; i <= operand_count; i++)
      loop.strides[i][last] = strides[i];
  }
  if (loop.shape.rank == 0)
    loop.shape = SHAPE(1);
  return loop;
}
