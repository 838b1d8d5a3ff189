// Ops that work on each element alone, with broadcasting.
#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

#define UNARY(op)    \
  &(const Program) { \
    1, 1, {          \
      { op, 0, 0 }   \
    }                \
  }
#define BINARY(op)   \
  &(const Program) { \
    2, 1, {          \
      { op, 0, 1 }   \
    }                \
  }

static void broadcast(Call *call, int first, int count) {
  Shape shape = {0};
  Dtype dtype = DTYPE_COUNT; // of the tensors that are no mere scalars
  for (int i = first; i < first + count; i++)
    shape.rank =
        input(call, i) && input(call, i)->shape.rank > shape.rank ? input(call, i)->shape.rank : shape.rank;
  for (int axis = 0; axis < shape.rank; axis++)
    shape.sizes[axis] = 1;
  for (int i = first; i < first + count; i++) {
    const Tensor *tensor = input(call, i);
    for (int axis = 1; tensor && axis <= tensor->shape.rank; axis++) {
      int64_t size = size_of(tensor, -axis), *common = &shape.sizes[shape.rank - axis];
      require(call, size == 1 || *common == 1 || size == *common, "%s does not broadcast to %s",
              shape_text(tensor->shape), shape_text(shape));
      *common = max_i64(*common, size);
    }
    if (tensor && (tensor->shape.rank > 0 || shape.rank == 0))
      dtype = dtype == DTYPE_COUNT || dtype == tensor->dtype ? tensor->dtype : FLOAT32;
  }
  call->out[0] = tensor_new(call->engine, is_narrow(dtype) ? dtype : FLOAT32, shape);
}

static void broadcast_operands(Call *call) {
  broadcast(call, 0, call->op->program->operand_count);
}

static void run_on(const Program *program, const Argument *args, Tensor *out, Backend *backend) {
  Operand operands[MAX_OPERANDS];
  for (int i = 0; i < program->operand_count; i++)
    operands[i] =
        args[i].type == IS_TENSOR ? (Operand){args[i].tensor, 0} : (Operand){NULL, (float)number_of(args[i])};
  backend->pointwise(backend, program, operands, out);
}

static void run_program(const Call *call, Backend *backend) {
  run_on(call->op->program, call->args, call->out[0], backend);
}

// The third argument, alpha, scales what is added or taken away.
static void run_with_alpha(const Call *call, Backend *backend) {
  Instruction step = call->op->program->instructions[0];
  Program scaled_first = {3, 2, {{POINT_MUL, step.b, 2}, {step.op, step.a, RESULT(0)}}};
  run_on(number_of(call->args[2]) == 1 ? call->op->program : &scaled_first, call->args, call->out[0],
         backend);
}

#define ELEMENTWISE(...) .shape = broadcast_operands, .takes_any_dtype = true, .program = __VA_ARGS__

const Op OP_THRESHOLD_BACKWARD = {"aten::threshold_backward",
                                  "aten::threshold_backward(Tensor grad_output, Tensor self) -> Tensor",
                                  .compute = run_program, ELEMENTWISE(BINARY(POINT_IF_POSITIVE))};
static const Op OP_TANH_BACKWARD = {
    "aten::tanh_backward", "aten::tanh_backward(Tensor grad_output, Tensor output) -> Tensor",
    .compute = run_program,
    ELEMENTWISE(
        &(const Program){2, 3, {{POINT_MUL, 0, 1}, {POINT_MUL, RESULT(0), 1}, {POINT_SUB, 0, RESULT(1)}}})};
static const Op OP_SIGMOID_BACKWARD = {
    "aten::sigmoid_backward", "aten::sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor",
    .compute = run_program,
    ELEMENTWISE(&(const Program){
        2, 3, {{POINT_MUL, 0, 1}, {POINT_MUL, RESULT(0), 1}, {POINT_SUB, RESULT(0), RESULT(1)}}})};

static void add_backward(const Call *call, Tensor *grad, Tensor **grads) {
  Instruction step = call->op->program->instructions[0];
  double factor = number_of(call->args[2]) * (step.op == POINT_SUB ? -1 : 1);
  grads[step.a] = grad;
  grads[step.b] = wants_grad(call, step.b) && factor != 1 ? scale(grad, factor) : grad;
}

static void mul_backward(const Call *call, Tensor *grad, Tensor **grads) {
  for (int i = 0; i < 2; i++)
    grads[i] = wants_grad(call, i) ? CALL(OP_MUL, TENSOR(grad), call->args[1 - i]) : NULL;
}

static void div_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = CALL(OP_DIV, TENSOR(grad), call->args[1]);
  grads[1] = wants_grad(call, 1) ? neg(mul(grads[0], call->out[0])) : NULL;
}

static void neg_backward(const Call *call, Tensor *grad, Tensor **grads) {
  (void)call;
  grads[0] = neg(grad);
}

// These functions' slopes follow from their results.
static void unary_backward(const Call *call, Tensor *grad, Tensor **grads) {
  const Op *op = call->op == &OP_RELU      ? &OP_THRESHOLD_BACKWARD
                 : call->op == &OP_TANH    ? &OP_TANH_BACKWARD
                 : call->op == &OP_SIGMOID ? &OP_SIGMOID_BACKWARD
                                           : &OP_MUL;
  grads[0] = CALL(*op, TENSOR(grad), TENSOR(call->out[0]));
}

static Tensor *reciprocal(const Call *call) {
  return CALL(OP_DIV, NUMBER(1), call->args[0]);
}

const Op OP_ADD = {"aten::add", "aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
                   .compute = run_with_alpha, ELEMENTWISE(BINARY(POINT_ADD)),
                   BACKWARD(add_backward, "AddBackward0")};
const Op OP_SUB = {"aten::sub", "aten::sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
                   .compute = run_with_alpha, ELEMENTWISE(BINARY(POINT_SUB)),
                   BACKWARD(add_backward, "SubBackward0")};
const Op OP_RSUB = {"aten::rsub", "aten::rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
                    .compute = run_with_alpha, ELEMENTWISE(&(const Program){2, 1, {{POINT_SUB, 1, 0}}}),
                    BACKWARD(add_backward, "RsubBackward0")};
const Op OP_MUL = {"aten::mul", "aten::mul.Tensor(Tensor self, Tensor other) -> Tensor",
                   .compute = run_program, ELEMENTWISE(BINARY(POINT_MUL)),
                   BACKWARD(mul_backward, "MulBackward0")};
const Op OP_DIV = {"aten::div", "aten::div.Tensor(Tensor self, Tensor other) -> Tensor",
                   .compute = run_program, ELEMENTWISE(BINARY(POINT_DIV)),
                   BACKWARD(div_backward, "DivBackward0")};
const Op OP_RECIPROCAL = {"aten::reciprocal", "aten::reciprocal(Tensor self) -> Tensor",
                          .compose = reciprocal};
const Op OP_NEG = {"aten::neg", "aten::neg(Tensor self) -> Tensor", .compute = run_program,
                   ELEMENTWISE(UNARY(POINT_NEG)), BACKWARD(neg_backward, "NegBackward0")};
const Op OP_RELU = {"aten::relu", "aten::relu(Tensor self) -> Tensor", .compute = run_program,
                    ELEMENTWISE(UNARY(POINT_RELU)), BACKWARD(unary_backward, "ReluBackward0")};
const Op OP_TANH = {"aten::tanh", "aten::tanh(Tensor self) -> Tensor", .compute = run_program,
                    ELEMENTWISE(UNARY(POINT_TANH)), BACKWARD(unary_backward, "TanhBackward0")};
const Op OP_SIGMOID = {"aten::sigmoid", "aten::sigmoid(Tensor self) -> Tensor", .compute = run_program,
                       ELEMENTWISE(UNARY(POINT_SIGMOID)), BACKWARD(unary_backward, "SigmoidBackward0")};
const Op OP_EXP = {"aten::exp", "aten::exp(Tensor self) -> Tensor", .compute = run_program,
                   ELEMENTWISE(UNARY(POINT_EXP)), BACKWARD(unary_backward, "ExpBackward0")};

const Op OP_FULL_LIKE = {
    "aten::full_like",         "aten::full_like(Tensor self, Scalar fill_value) -> Tensor",
    .shape = like_first_input, .compute = run_program,
    .takes_any_dtype = true,   .program = &(const Program){2, 1, {{POINT_COPY, 1, 1}}}};

static Program program_of(const Call *call) {
  Program program;
  require(call, program_parse(call->args[0].text, call->arg_count - 1, &program),
          "'%s' is no program for %d operands", call->args[0].text, call->arg_count - 1);
  return program;
}

static void chain_shape(Call *call) {
  broadcast(call, 1, call->arg_count - 1);
}

static void run_chain(const Call *call, Backend *backend) {
  Program program = program_of(call);
  run_on(&program, call->args + 1, call->out[0], backend);
}

static const Op OP_POINTWISE_KERNEL = {"fused::pointwise_kernel",
                                       "fused::pointwise_kernel(str program, ...) -> Tensor",
                                       .shape = chain_shape, .compute = run_chain, .takes_any_dtype = true};

// Backward needs the values in between, so where gradients are wanted the chain runs op by op.
static Tensor *fused_pointwise(const Call *call) {
  static const Op *const OPS[POINT_COUNT] = {
      &OP_CLONE, &OP_NEG, &OP_RELU, &OP_TANH, &OP_SIGMOID,           &OP_EXP,
      &OP_ADD,   &OP_SUB, &OP_MUL,  &OP_DIV,  &OP_THRESHOLD_BACKWARD};
  if (!needs_tape(call))
    return call_op(NULL, &OP_POINTWISE_KERNEL, call->args, call->arg_count, NULL);
  Program program = program_of(call);
  Argument registers[RESULT(MAX_INSTRUCTIONS)];
  memcpy(registers, call->args + 1, (size_t)program.operand_count * sizeof(Argument));
  for (int i = 0; i < program.count; i++) {
    Instruction step = program.instructions[i];
    int count = point_op_argument_count(step.op);
    registers[RESULT(i)] = TENSOR(call_op(
        NULL, OPS[step.op], (Argument[]){registers[step.a], registers[step.b], INTEGER(1)}, count, NULL));
  }
  return registers[RESULT(program.count - 1)].tensor;
}

const Op OP_FUSED_POINTWISE = {"fused::pointwise", "fused::pointwise(str program, ...) -> Tensor",
                               .compose = fused_pointwise};
