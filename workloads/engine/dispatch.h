// Calling an op goes through autocast, the profiler, the allocator, the tape and any observer, all written
// once here.
#pragma once

#include "workloads/engine/call.h"

// Returns the first output. `outputs`, which may be NULL, gets all of them.
Tensor *call_op(const TraceprofSite *site, const Op *op, const Argument *args, int arg_count,
                Tensor **outputs);

#define CALL_FOR_ALL(outputs, op, ...)                      \
  call_op(TRACEPROF_HERE, &(op), (Argument[]){__VA_ARGS__}, \
          (int)(sizeof((Argument[]){__VA_ARGS__}) / sizeof(Argument)), outputs)
#define CALL(op, ...) CALL_FOR_ALL(NULL, op, __VA_ARGS__)

// The copies that dispatch itself makes, to give an argument the dtype and layout that its op needs.
extern const Op OP_CLONE, OP_TO, OP_CONTIGUOUS;
// Both return the tensor itself if there is nothing to do.
Tensor *contiguous(Tensor *tensor);
Tensor *to_dtype(Tensor *tensor, Dtype dtype);
