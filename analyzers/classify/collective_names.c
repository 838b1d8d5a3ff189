#include "analyzers/classify/collective_names.h"

#include "analyzers/classify/name_words.h"

#include <math.h>

// The first whose patterns match wins.
static const struct {
  const char *name, *patterns;
} OPERATIONS[OPERATION_UNKNOWN] = {
    [OPERATION_ALL_REDUCE] = {"all_reduce", "allreduce crossdevicereduce quickreduce"},
    [OPERATION_ALL_GATHER] = {"all_gather", "allgather"},
    [OPERATION_REDUCE_SCATTER] = {"reduce_scatter", "reducescatter"},
    [OPERATION_ALL_TO_ALL] = {"all_to_all", "alltoall a2a deepep internode intranode"},
    [OPERATION_BARRIER] = {"barrier", "barrier"},
    [OPERATION_BROADCAST] = {"broadcast", "broadcast"},
    [OPERATION_REDUCE] = {"reduce", "reduce."},
    [OPERATION_GATHER] = {"gather", "gather."},
    [OPERATION_SCATTER] = {"scatter", "scatter."},
    [OPERATION_SEND_OR_RECEIVE] = {"send", "send recv isend irecv"},
};

Operation operation_of(const char *name) {
  NameWords words;
  name_words_init(&words, slice_of(name ? name : ""));
  Operation operation = 0;
  while (operation < OPERATION_UNKNOWN && !name_words_match(&words, OPERATIONS[operation].patterns))
    operation++;
  return operation;
}

const char *operation_name(Operation operation) {
  return operation < OPERATION_UNKNOWN ? OPERATIONS[operation].name : NULL;
}

Operation operation_of_name(const char *name) {
  Operation operation = 0;
  while (operation < OPERATION_UNKNOWN && compare_text(name, OPERATIONS[operation].name) != 0)
    operation++;
  return operation;
}

double operation_bus_factor(Operation operation, int64_t group_size) {
  double others = group_size > 0 ? (double)(group_size - 1) / (double)group_size : NAN;
  switch (operation) {
  case OPERATION_ALL_REDUCE:
    return 2 * others;
  case OPERATION_BROADCAST:
  case OPERATION_REDUCE:
  case OPERATION_SEND_OR_RECEIVE:
    return 1;
  case OPERATION_BARRIER:
  case OPERATION_UNKNOWN:
    return NAN;
  default:
    return others;
  }
}

// A C++ namespace has two colons.
static bool has_backend(const char *name, const char *prefix) {
  return starts_with(name, prefix) && name[strlen(prefix)] != ':';
}

bool span_launches_collective(const char *name) {
  return has_backend(name, "nccl:") || has_backend(name, "rccl:") || has_backend(name, "xccl:");
}

bool span_is_collective(const char *name) {
  return has_backend(name, "gloo:") || has_backend(name, "mpi:");
}
