#include "workloads/engine/transfer.h"

#include "workloads/engine/dispatch.h"

void tensor_write(Tensor *tensor, const void *values) {
  Backend *backend = tensor->engine->backend;
  TraceprofSpan span = traceprof_begin_op("aten::copy_");
  backend->upload(backend, tensor->data, values, (size_t)element_count(tensor) * dtype_bytes(tensor->dtype));
  tensor_assign(&tensor->narrow_copy, NULL);
  end_op_span(&span, &(Call){.args = {TENSOR(tensor), TENSOR(tensor)}, .arg_count = 2}, false);
}

Tensor *tensor_from_host(Engine *engine, Dtype dtype, Shape shape, const void *values) {
  Tensor *tensor = tensor_new(engine, dtype, shape);
  tensor_write(tensor, values);
  return tensor;
}

float *tensor_floats(Tensor *tensor) {
  Engine *engine = tensor->engine;
  if (engine->observer)
    engine->observer->op_called(engine->observer, NULL, NULL);
  NO_GRAD(engine);
  size_t mark = temporaries_begin(engine), count = (size_t)element_count(tensor);
  float *values = NEW_ARRAY(float, count);
  engine->depth++; // no part of a graph
  engine->backend->download(engine->backend, values, contiguous(to_dtype(tensor, FLOAT32))->data,
                            count * sizeof *values);
  engine->depth--;
  temporaries_end(engine, mark, NULL, 0);
  return values;
}

float tensor_item(Tensor *tensor) {
  if (element_count(tensor) != 1)
    engine_fail("item() needs a tensor of one element, not %s", shape_text(tensor->shape));
  TraceprofSpan span = traceprof_begin_op("aten::item");
  float *values = tensor_floats(tensor), value = *values;
  free(values);
  end_op_span(&span, &(Call){.args = {TENSOR(tensor)}, .arg_count = 1}, false);
  return value;
}
