// Runs a program one instruction at a time over a tile, so that values in between stay in the nearest cache.
#include "workloads/engine/cpu/kernels/values.h"

enum { TILE = 512 };

typedef struct {
  const Program *program;
  const Operand *operands;
  Tensor *out;
  Iteration loop;
  int64_t tiles_in_row;
} Pointwise;

// The series avoids cancellation near 0.
static inline float fast_tanh(float x) {
  float square = x * x,
        small = x * (1 + square * (-1.0F / 3 + square * (2.0F / 15 + square * (-17.0F / 315))));
  return square < 0.04F ? small : 1 - 2 / (fast_exp(2 * x) + 1);
}

#define EACH(formula)                                                \
  VECTORIZED for (int64_t i = 0; i < count; i++) out[i] = (formula); \
  return

static void run_instruction(PointOp op, float *out, const float *a, const float *b, int64_t count) {
  // NOLINTBEGIN(bugprone-branch-clone): it does not look inside OpenMP loops
  switch (op) {
  case POINT_NEG:
    EACH(-a[i]);
  case POINT_RELU:
    EACH(a[i] < 0 ? 0 : a[i]);
  case POINT_TANH:
    EACH(fast_tanh(a[i]));
  case POINT_SIGMOID:
    EACH(1 / (1 + fast_exp(-a[i])));
  case POINT_EXP:
    EACH(fast_exp(a[i]));
  case POINT_ADD:
    EACH(a[i] + b[i]);
  case POINT_SUB:
    EACH(a[i] - b[i]);
  case POINT_MUL:
    EACH(a[i] * b[i]);
  case POINT_DIV:
    EACH(a[i] / b[i]);
  case POINT_IF_POSITIVE:
    VECTORIZED
    for (int64_t i = 0; i < count; i++) {
      float value = a[i];
      out[i] = b[i] <= 0 ? 0 : value;
    }
    return;
  default:
    EACH(a[i]);
  }
  // NOLINTEND(bugprone-branch-clone)
}

static const float *gather(Operand operand, int64_t offset, int64_t stride, int64_t count, float *spare) {
  if (operand.tensor && stride)
    return load_run(operand.tensor, offset, stride, count, spare);
  float same =
      operand.tensor ? load_value(operand.tensor->data, operand.tensor->dtype, offset) : operand.constant;
  for (int64_t i = 0; i < count; i++)
    spare[i] = same;
  return spare;
}

static void run_tiles(const void *context, Share share) {
  const Pointwise *task = context;
  const Iteration *loop = &task->loop;
  const int OUT = task->program->operand_count, LAST = loop->shape.rank - 1;
  _Alignas(64) float spare[RESULT(MAX_INSTRUCTIONS)][TILE];
  const float *registers[RESULT(MAX_INSTRUCTIONS)];
  for (size_t i = 0; i < COUNT_OF(registers); i++)
    registers[i] = spare[i];
  for (int64_t tile = share.begin; tile < share.end; tile++) {
    int64_t first = tile % task->tiles_in_row * TILE, count = min_i64(TILE, loop->shape.sizes[LAST] - first),
            offsets[MAX_OPERANDS + 1] = {0};
    for (int64_t axis = LAST, index = first, rest = tile / task->tiles_in_row;;
         rest /= loop->shape.sizes[axis]) {
      for (int i = 0; i <= OUT; i++)
        offsets[i] += index * loop->strides[i][axis];
      if (axis-- == 0)
        break;
      index = rest % loop->shape.sizes[axis];
    }
    for (int i = 0; i < OUT; i++)
      registers[i] = gather(task->operands[i], offsets[i], loop->strides[i][LAST], count, spare[i]);
    float *result = spare[0];
    for (int i = 0; i < task->program->count; i++) {
      Instruction step = task->program->instructions[i];
      registers[RESULT(i)] = result =
          i + 1 < task->program->count
              ? spare[RESULT(i)]
              : room_for_run(task->out, offsets[OUT], loop->strides[OUT][LAST], spare[RESULT(i)]);
      run_instruction(step.op, result, registers[step.a], registers[step.b], count);
    }
    store_run(task->out, offsets[OUT], loop->strides[OUT][LAST], count, result);
  }
}

static void pointwise(Backend *backend, const Program *program, const Operand *operands, Tensor *out) {
  Pointwise task = {program, operands, out, pointwise_iteration(operands, program->operand_count, out), 0};
  int64_t row = task.loop.shape.sizes[task.loop.shape.rank - 1];
  task.tiles_in_row = divide_up(row, TILE);
  share_out(backend, element_count(out) * 2 * program->count, element_count(out) / row * task.tiles_in_row,
            run_tiles, &task);
}

void FOR_THIS_SET(add_pointwise)(Backend *backend) {
  backend->pointwise = pointwise;
}
