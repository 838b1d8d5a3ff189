// An op is one row: its name, schema, shape rule, computation and backward. A call is an op with its
// arguments.
#pragma once

#include "workloads/engine/engine.h"

typedef enum {
  IS_NONE,
  IS_TENSOR,
  IS_INTEGER,
  IS_NUMBER,
  IS_FLAG,
  IS_INTEGERS,
  IS_FLAGS,
  IS_TEXT,
  IS_POINTER
} ArgumentType;

typedef struct {
  ArgumentType type;
  union {
    Tensor *tensor;
    int64_t integer; // a flag too
    double number;
    Shape list;
    const char *text;
    void *pointer;
  };
} Argument;

static inline Argument TENSOR(Tensor *tensor) {
  return (Argument){tensor ? IS_TENSOR : IS_NONE, .tensor = tensor};
}

#define NOTHING ((Argument){.type = IS_NONE})
#define INTEGER(value) ((Argument){IS_INTEGER, .integer = (value)})
#define NUMBER(value) ((Argument){IS_NUMBER, .number = (value)})
#define FLAG(value) ((Argument){IS_FLAG, .integer = (value)})
#define INTEGERS(shape) ((Argument){IS_INTEGERS, .list = (shape)})

static inline Tensor *tensor_of(Argument argument) {
  return argument.type == IS_TENSOR ? argument.tensor : NULL;
}

static inline double number_of(Argument argument) {
  return argument.type == IS_NUMBER ? argument.number : (double)argument.integer;
}

enum { MAX_ARGUMENTS = 11, MAX_OUTPUTS = 3 };

typedef struct Op Op;

struct Call {
  const Op *op;
  Engine *engine;
  int arg_count;
  int64_t sequence; // above 0 if it is on the tape
  Tensor *out[MAX_OUTPUTS];
  Argument args[MAX_ARGUMENTS];
};

#define ARGUMENT_BIT(position) (1U << (position))

struct Op {
  const char *name, *schema; // as PyTorch's where it has the op

  // Either this, for an op that only calls others...
  Tensor *(*compose)(const Call *call);
  // ...or these. The shape rule checks the arguments and makes the outputs; a view needs nothing more.
  void (*shape)(Call *call);
  void (*compute)(const Call *call, Backend *backend);
  // Sets the gradient for each tensor argument that requires one. It may be broadcast, or of another dtype.
  void (*backward)(const Call *call, Tensor *grad, Tensor **grads);
  const char *backward_name, *wrapper_name;

  unsigned dense; // ARGUMENT_BITs of the tensors to make contiguous
  bool autocasts;
  // A narrow dtype goes through fp32 unless the kernel takes any, or is one that takes each back end's narrow
  // dtype.
  bool takes_any_dtype, takes_narrow_dtype;
  const Program *program; // of an elementwise op, whose operands are its first arguments
};

#define BACKWARD(function, name)                   \
  .backward = (function), .backward_name = (name), \
  .wrapper_name = "autograd::engine::evaluate_function: " name

// Ends a profiler span with the call's inputs.
void end_op_span(const TraceprofSpan *span, const Call *call, bool is_backward);

// For shape rules.
#define require(call, condition, ...) ((condition) ? (void)0 : refuse_call(call, __VA_ARGS__))
_Noreturn void refuse_call(const Call *call, const char *format, ...) PRINTF_LIKE(2);
// An argument that is an axis, as a position from the start.
int axis_of(const Call *call, int position, int rank);

static inline Tensor *input(const Call *call, int position) {
  return tensor_of(call->args[position]);
}

static inline Tensor *new_like(const Tensor *tensor) {
  return tensor_new(tensor->engine, tensor->dtype, tensor->shape);
}

// A shape rule: one output like the first argument.
void like_first_input(Call *call);
// Fails unless the arguments' tensors have one dtype, and that is no integer.
void require_one_float_dtype(const Call *call, unsigned argument_bits);
