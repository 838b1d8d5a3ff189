#include "workloads/engine/dispatch.h"

#include "workloads/engine/tape.h"

#include <assert.h>

static void copy_values(const Call *call, Backend *backend) {
  backend->pointwise(backend, &COPY_PROGRAM, &(Operand){input(call, 0), 0}, call->out[0]);
}

static void pass_grad(const Call *call, Tensor *grad, Tensor **grads) {
  (void)call;
  grads[0] = grad;
}

// PyTorch's numbers for the dtypes.
static const int64_t SCALAR_TYPES[DTYPE_COUNT] = {6, 5, 15, 3};

static void cast_shape(Call *call) {
  Dtype dtype = 0;
  while (dtype < DTYPE_COUNT && SCALAR_TYPES[dtype] != call->args[1].integer)
    dtype++;
  require(call, dtype < DTYPE_COUNT, "the dtype must be fp32, fp16, bf16 or int32");
  call->out[0] = tensor_new(call->engine, dtype, input(call, 0)->shape);
}

const Op OP_CLONE = {"aten::clone",
                     "aten::clone(Tensor self) -> Tensor",
                     .shape = like_first_input,
                     .compute = copy_values,
                     .takes_any_dtype = true,
                     BACKWARD(pass_grad, "CloneBackward0")};
const Op OP_TO = {"aten::to",
                  "aten::to.dtype(Tensor self, ScalarType dtype) -> Tensor",
                  .shape = cast_shape,
                  .compute = copy_values,
                  .takes_any_dtype = true,
                  BACKWARD(pass_grad, "ToCopyBackward0")};

static Tensor *make_contiguous(const Call *call) {
  return is_contiguous(input(call, 0)) ? input(call, 0) : CALL(OP_CLONE, call->args[0]);
}

const Op OP_CONTIGUOUS = {"aten::contiguous", "aten::contiguous(Tensor self) -> Tensor",
                          .compose = make_contiguous};

Tensor *contiguous(Tensor *tensor) {
  return is_contiguous(tensor) ? tensor : CALL(OP_CONTIGUOUS, TENSOR(tensor));
}

Tensor *to_dtype(Tensor *tensor, Dtype dtype) {
  return tensor->dtype == dtype ? tensor : CALL(OP_TO, TENSOR(tensor), INTEGER(SCALAR_TYPES[dtype]));
}

// A parameter that is not being trained is cast only once.
static Tensor *autocast(Tensor *tensor) {
  Engine *engine = tensor->engine;
  if (!tensor->is_parameter || engine->grad_is_enabled)
    return to_dtype(tensor, engine->autocast_dtype);
  if (!tensor->narrow_copy || tensor->narrow_copy->dtype != engine->autocast_dtype) {
    tensor_assign(&tensor->narrow_copy, to_dtype(tensor, engine->autocast_dtype));
    tensor->narrow_copy->block->is_frozen = true;
  }
  return tensor->narrow_copy;
}

static bool has_kernel_for(const Op *op, const Backend *backend, Dtype dtype) {
  return !op->compute || op->takes_any_dtype || !is_narrow(dtype) || backend->narrows_all ||
         (op->takes_narrow_dtype && dtype == backend->narrow_dtype);
}

// Gives each tensor the dtype and layout that the op needs. Returns the dtype that was widened, or else
// FLOAT32.
static Dtype prepare_arguments(Call *call) {
  const Op *op = call->op;
  Dtype widened = FLOAT32;
  for (int i = 0; i < call->arg_count; i++) {
    Tensor *tensor = tensor_of(call->args[i]);
    if (!tensor)
      continue;
    if (op->autocasts && call->engine->autocast_dtype != FLOAT32 && tensor->dtype == FLOAT32)
      tensor = autocast(tensor);
    if (!has_kernel_for(op, call->engine->backend, tensor->dtype)) {
      widened = tensor->dtype;
      tensor = to_dtype(tensor, FLOAT32);
    }
    call->args[i].tensor = op->dense & ARGUMENT_BIT(i) ? contiguous(tensor) : tensor;
  }
  return widened;
}

static void run(Call *call) {
  const Op *op = call->op;
  Engine *engine = call->engine;
  Dtype widened = prepare_arguments(call);
  if (op->compose) {
    call->out[0] = op->compose(call);
    return;
  }
  assert(op->shape);
  op->shape(call);
  if (op->compute)
    op->compute(call, engine->backend);
  tape_record(call);
  if (op->compute && engine->observer)
    engine->observer->op_computed(engine->observer, call);
  if (widened != FLOAT32 && call->out[0] && call->out[0]->shape.rank > 0)
    call->out[0] = to_dtype(call->out[0], widened);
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
