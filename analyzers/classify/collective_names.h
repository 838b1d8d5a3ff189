// What a collective does, by any of the names that libraries and profilers give it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  OPERATION_ALL_REDUCE,
  OPERATION_ALL_GATHER,
  OPERATION_REDUCE_SCATTER,
  OPERATION_ALL_TO_ALL,
  OPERATION_BARRIER,
  OPERATION_BROADCAST,
  OPERATION_REDUCE,
  OPERATION_GATHER,
  OPERATION_SCATTER,
  OPERATION_SEND_OR_RECEIVE,
  OPERATION_UNKNOWN,
} Operation;

// `name` may be NULL.
Operation operation_of(const char *name);
// The one name that records give an operation, NULL if it is unknown, and back.
const char *operation_name(Operation operation);
Operation operation_of_name(const char *name);

// One rank is the source or the target, and a rank may leave before the last has arrived.
static inline bool operation_has_root(Operation operation) {
  return operation >= OPERATION_BROADCAST && operation <= OPERATION_SCATTER;
}

// What turns bytes a second into bus bandwidth, as nccl-tests defines it. NaN if unknown, as for a BLANK
// size.
double operation_bus_factor(Operation operation, int64_t group_size);

// Such as nccl:all_reduce, which PyTorch puts around a collective's launch.
bool span_launches_collective(const char *name);
// Such as gloo:all_reduce, in which a thread of the host carries one out.
bool span_is_collective(const char *name);
