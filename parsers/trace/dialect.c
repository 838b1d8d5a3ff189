#include "parsers/trace/dialect.h"

static const struct {
  const char *name;
  uint8_t role;
} CATEGORIES[] = {
    {"cpu_op", KIND_OP},
    {"Operator", KIND_OP},
    {"user_annotation", KIND_ANNOTATION},
    {"cuda_runtime", KIND_RUNTIME},
    {"cuda_driver", KIND_RUNTIME},
    {"Runtime", KIND_RUNTIME},
    {"xpu_runtime", KIND_RUNTIME},
    {"xpu_driver", KIND_RUNTIME},
    {"mtia_runtime", KIND_RUNTIME},
    {"privateuse1_runtime", KIND_RUNTIME},
    {"privateuse1_driver", KIND_RUNTIME},
    {"kernel", KIND_KERNEL},
    {"Kernel", KIND_KERNEL},
    {"gpu_memcpy", KIND_MEMCPY},
    {"Memcpy", KIND_MEMCPY},
    {"gpu_memset", KIND_MEMSET},
    {"Memset", KIND_MEMSET},
    {"python_function", ROLE_FRAME},
    {"gpu_user_annotation", ROLE_BOOKKEEPING},
    {"cuda_sync", ROLE_BOOKKEEPING},
    {"overhead", ROLE_BOOKKEEPING},
    {"Trace", ROLE_BOOKKEEPING},
};

enum {
  OPS = ROLE_BIT(KIND_OP) | ROLE_BIT(KIND_ANNOTATION),
  KERNELS = ROLE_BIT(KIND_KERNEL),
  TRANSFERS = ROLE_BIT(KIND_MEMCPY) | ROLE_BIT(KIND_MEMSET),
  INSTANTS = ROLE_BIT(ROLE_INSTANT),
};

// Keys match in any letter case: older traces write "Input dims".
static const struct {
  const char *key;
  unsigned roles;
} ARGS[ARG_FIRST_CUSTOM] = {
    [ARG_SEQUENCE] = {"Sequence number", OPS},
    [ARG_FORWARD_THREAD] = {"Fwd thread id", OPS},
    [ARG_BYTES] = {"Bytes", INSTANTS | TRANSFERS},
    [ARG_DEVICE_TYPE] = {"Device Type", INSTANTS},
    [ARG_DEVICE_ID] = {"Device Id", INSTANTS},
    [ARG_ADDRESS] = {"Addr", INSTANTS},
    [ARG_TOTAL_ALLOCATED] = {"Total Allocated", INSTANTS},
    [ARG_TOTAL_RESERVED] = {"Total Reserved", INSTANTS},
    [ARG_ELEMENTS_IN] = {"In msg nelems", KERNELS},
    [ARG_ELEMENTS_OUT] = {"Out msg nelems", KERNELS},
    [ARG_REGISTERS] = {"registers per thread", KERNELS},
    [ARG_SHARED_MEMORY] = {"shared memory", KERNELS},
    [ARG_OCCUPANCY] = {"est. achieved occupancy %", KERNELS},
    [ARG_SHAPES] = {"Input Dims", OPS},
    [ARG_TYPES] = {"Input type", OPS},
    [ARG_CONCRETE_INPUTS] = {"Concrete Inputs", OPS},
    [ARG_CALL_STACK] = {"Call stack", OPS},
    [ARG_MODULE_HIERARCHY] = {"Module Hierarchy", OPS},
    [ARG_STREAM] = {"stream", KERNELS | TRANSFERS},
    [ARG_GRID] = {"grid", KERNELS},
    [ARG_BLOCK] = {"block", KERNELS},
    [ARG_COLLECTIVE] = {"Collective name", KERNELS},
    [ARG_GROUP] = {"Process Group Name", KERNELS},
    [ARG_GROUP_RANKS] = {"Process Group Ranks", KERNELS},
    [ARG_DTYPE] = {"dtype", KERNELS},
};

static uint8_t span_role(Slice category) {
  for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
    if (slice_equals(category, CATEGORIES[i].name))
      return CATEGORIES[i].role;
  return KIND_OTHER;
}

Meaning dialect_meaning(Slice phase, Slice category, const TraceNeeds *needs) {
  switch (slice_length(phase) == 1 ? *phase.begin : '\0') {
  case 'X':
  case 'B': {
    uint8_t role = span_role(category);
    bool is_begin = *phase.begin == 'B';
    bool is_kept = is_begin || role < KIND_COUNT || (role == ROLE_FRAME && needs->frames);
    return (Meaning){role, is_begin, is_kept, .reads_category = true};
  }
  case 'E':
    return (Meaning){ROLE_END, .is_kept = true};
  case 'i':
  case 'I':
    return (Meaning){ROLE_INSTANT, .is_kept = needs->memory};
  case 's':
  case 'f':
    if (needs->flows && (slice_equals(category, "fwdbwd") || slice_equals(category, "forward_backward")))
      return (Meaning){*phase.begin == 's' ? ROLE_FLOW_START : ROLE_FLOW_END, .is_kept = true,
                       .reads_category = true};
    return (Meaning){ROLE_IGNORED, .reads_category = needs->flows};
  case 'b':
  case 'S':
    return (Meaning){ROLE_ASYNC, .is_kept = true};
  default:
    return (Meaning){.role = ROLE_IGNORED};
  }
}

const char *dialect_id_key(unsigned role) {
  if (role == KIND_OP || role == KIND_ANNOTATION)
    return "External id";
  return role < KIND_OTHER ? "correlation" : NULL;
}

uint64_t dialect_wanted_args(unsigned role, const TraceNeeds *needs) {
  uint64_t wanted = 0;
  for (int arg = 0; arg < ARG_FIRST_CUSTOM; arg++)
    if (ARGS[arg].roles & ROLE_BIT(role))
      wanted |= needs->args & ARG_BIT(arg);
  if (role < KIND_COUNT)
    wanted |= (ARG_BIT(needs->custom_arg_count) - 1) << ARG_FIRST_CUSTOM;
  return wanted;
}

uint64_t dialect_match_args(Slice key, uint64_t wanted, const TraceNeeds *needs) {
  uint64_t matches = 0;
  for (; wanted; wanted &= wanted - 1) {
    int arg = __builtin_ctzll(wanted);
    if (slice_equals_ignoring_case(key, arg < ARG_FIRST_CUSTOM ? ARGS[arg].key
                                                               : needs->custom_args[arg - ARG_FIRST_CUSTOM]))
      matches |= ARG_BIT(arg);
  }
  return matches;
}

Kind dialect_kind_of_pid(const char *pid) {
  return strcmp(pid, "CPU functions") == 0    ? KIND_OP
         : strcmp(pid, "CUDA functions") == 0 ? KIND_KERNEL
                                              : KIND_OTHER;
}
