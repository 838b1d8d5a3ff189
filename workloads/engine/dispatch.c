#include "workloads/engine/dispatch.h"

#include "workloads/engine/autograd.h"
#include "workloads/engine/ops.h"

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
  static const char *const DTYPES[DTYPE_COUNT] = {"float", "c10::Half", "int"};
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

static Tensor *in_half(Tensor *tensor) {
  if (!tensor->is_parameter || tensor->engine->grad_is_enabled)
    return to_dtype(tensor, FLOAT16);
  if (!tensor->half_copy)
    tensor_assign(&tensor->half_copy, to_dtype(tensor, FLOAT16));
  return tensor->half_copy;
}

// Gives each tensor the dtype and layout that the op needs. True if its result must go back to fp16.
static bool prepare_arguments(Call *call) {
  const Op *op = call->op;
  bool is_widened = false,
       needs_floats = op->compute && !op->takes_any_dtype && !call->engine->backend->computes_in_half;
  for (int i = 0; i < call->arg_count; i++) {
    Tensor *tensor = tensor_of(call->args[i]);
    if (!tensor)
      continue;
    if (op->autocasts_to_half && call->engine->autocasts && tensor->dtype == FLOAT32)
      tensor = in_half(tensor);
    if (needs_floats && tensor->dtype == FLOAT16) {
      tensor = to_dtype(tensor, FLOAT32);
      is_widened = true;
    }
    call->args[i].tensor = op->dense & ARGUMENT_BIT(i) ? contiguous(tensor) : tensor;
  }
  return is_widened;
}

static void run(Call *call) {
  const Op *op = call->op;
  Engine *engine = call->engine;
  bool is_widened = prepare_arguments(call);
  if (op->compose) {
    call->out[0] = op->compose(call);
    return;
  }
  op->shape(call);
  if (op->compute)
    op->compute(call, engine->backend);
  autograd_record(call);
  if (op->compute && engine->observer)
    engine->observer->op_computed(engine->observer, call);
  if (is_widened && call->out[0] && call->out[0]->shape.rank > 0)
    call->out[0] = to_dtype(call->out[0], FLOAT16);
}

Tensor *call_op(const TraceprofSite *site, const Op *op, const Argument *args, int arg_count,
                Tensor **outputs) {
  Call call; // not cleared: most of it is room for arguments that this op lacks
  call.op = op;
  call.engine = NULL;
  call.arg_count = arg_count;
  call.sequence = 0;
  memset(call.out, 0, sizeof call.out);
  memcpy(call.args, args, (size_t)arg_count * sizeof *args);
  for (int i = 0; i < arg_count && !call.engine; i++)
    call.engine = args[i].type == IS_TENSOR ? args[i].tensor->engine : NULL;
  require(&call, call.engine, "needs a tensor");
  Engine *engine = call.engine;

  bool is_outermost = engine->depth++ == 0;
  TraceprofSpan line = is_outermost && site ? traceprof_begin_line(site) : (TraceprofSpan){0},
                span = traceprof_begin_op(op->name);
  size_t mark = temporaries_begin(engine);
  run(&call);
  end_op_span(&span, &call, false);
  temporaries_end(engine, mark, call.out, outputs ? MAX_OUTPUTS : 1);
  traceprof_end_line(&line);
  engine->depth--;
  if (is_outermost && engine->observer) {
    memcpy(call.args, args, (size_t)arg_count * sizeof *args);
    engine->observer->op_called(engine->observer, &call, site);
  }
  if (outputs)
    memcpy(outputs, call.out, sizeof call.out);
  return call.out[0];
}
