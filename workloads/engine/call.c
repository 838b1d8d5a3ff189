#include "workloads/engine/call.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void refuse_call(const Call *call, const char *format, ...) {
  char reason[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  engine_fail("%s: %s", call->op->name, reason);
}

int axis_of(const Call *call, int position, int rank) {
  int64_t axis = call->args[position].integer;
  require(call, axis >= -rank && axis < rank, "there is no axis %jd in %d dimensions", (intmax_t)axis, rank);
  return (int)(axis < 0 ? axis + rank : axis);
}

static inline TraceprofInput describe(const Argument *argument) {
  static const char *const DTYPES[DTYPE_COUNT] = {"float", "c10::Half", "c10::BFloat16", "int"};
  switch (argument->type) {
  case IS_TENSOR:
    return (TraceprofInput){DTYPES[argument->tensor->dtype], TRACEPROF_TENSOR,
                            (unsigned)argument->tensor->shape.rank, argument->tensor->shape.sizes, 0};
  case IS_INTEGER:
  case IS_FLAG:
    return (TraceprofInput){"Scalar", argument->type == IS_FLAG ? TRACEPROF_FLAGS : TRACEPROF_INTEGERS, 1,
                            &argument->integer, 0};
  case IS_NUMBER:
    return (TraceprofInput){"Scalar", TRACEPROF_NUMBER, 0, NULL, argument->number};
  case IS_INTEGERS:
  case IS_FLAGS:
    return (TraceprofInput){"ScalarList", argument->type == IS_FLAGS ? TRACEPROF_FLAGS : TRACEPROF_INTEGERS,
                            (unsigned)argument->list.rank, argument->list.sizes, 0};
  default:
    return (TraceprofInput){.type = ""};
  }
}

void end_op_span(const TraceprofSpan *span, const Call *call, bool is_backward) {
  if (!span->start)
    return;
  TraceprofInput inputs[MAX_ARGUMENTS];
  unsigned count = is_backward ? 0 : (unsigned)call->arg_count;
  for (unsigned i = 0; i < count; i++)
    inputs[i] = describe(&call->args[i]);
  traceprof_end_op(span, &(TraceprofOp){inputs, count, call->sequence, is_backward});
}

void like_first_input(Call *call) {
  call->out[0] = new_like(input(call, 0));
}

void require_one_float_dtype(const Call *call, unsigned argument_bits) {
  Dtype dtype = INT32;
  for (int i = 0; i < call->arg_count; i++) {
    if (!(argument_bits & ARGUMENT_BIT(i)) || !input(call, i))
      continue;
    dtype = dtype == INT32 ? input(call, i)->dtype : dtype;
    require(call, input(call, i)->dtype == dtype && dtype != INT32,
            "its tensors must have one dtype, of fp32, fp16 or bf16");
  }
}
