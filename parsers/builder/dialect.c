#include "parsers/builder/dialect.h"

typedef struct {
  const char *text;
  uint8_t role;
} Term;

static const Term CATEGORIES[] = {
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
    {"cuda_sync", ROLE_SYNC},
    {"overhead", ROLE_OVERHEAD},
    {"Trace", ROLE_BOOKKEEPING},
};

static const Term NAMES[] = {
    {"[memory]", ROLE_ALLOCATION},
    {"[OutOfMemory]", ROLE_FAILED_ALLOCATION},
    {"record_param_comms", ROLE_COMM_CALL},
};

static const Term PIDS[] = {{"CPU functions", KIND_OP}, {"CUDA functions", KIND_KERNEL}};

enum {
  OPS = ROLE_BIT(KIND_OP) | ROLE_BIT(KIND_ANNOTATION),
  KERNELS = ROLE_BIT(KIND_KERNEL),
  TRANSFERS = ROLE_BIT(KIND_MEMCPY) | ROLE_BIT(KIND_MEMSET),
  CALLS = ROLE_BIT(KIND_RUNTIME),
  SYNCS = ROLE_BIT(ROLE_SYNC),
  COLLECTIVES = KERNELS | ROLE_BIT(ROLE_COMM_CALL),
  ALLOCATIONS = ROLE_BIT(ROLE_ALLOCATION) | ROLE_BIT(ROLE_FAILED_ALLOCATION),
};

// Keys match in any letter case: older traces write "Input dims".
static const struct {
  const char *key;
  unsigned roles;
} ARGS[ARG_FIRST_CUSTOM] = {
    [ARG_SEQUENCE] = {"Sequence number", OPS},
    [ARG_FORWARD_THREAD] = {"Fwd thread id", OPS},
    [ARG_BYTES] = {"Bytes", ALLOCATIONS | TRANSFERS},
    [ARG_DEVICE_TYPE] = {"Device Type", ALLOCATIONS},
    [ARG_DEVICE_ID] = {"Device Id", ALLOCATIONS},
    [ARG_ADDRESS] = {"Addr", ALLOCATIONS},
    [ARG_TOTAL_ALLOCATED] = {"Total Allocated", ALLOCATIONS},
    [ARG_TOTAL_RESERVED] = {"Total Reserved", ALLOCATIONS},
    [ARG_ELEMENTS_IN] = {"In msg nelems", COLLECTIVES},
    [ARG_ELEMENTS_OUT] = {"Out msg nelems", COLLECTIVES},
    [ARG_REGISTERS] = {"registers per thread", KERNELS},
    [ARG_SHARED_MEMORY] = {"shared memory", KERNELS},
    [ARG_OCCUPANCY] = {"est. achieved occupancy %", KERNELS},
    [ARG_COLLECTIVE_SEQUENCE] = {"Seq", COLLECTIVES},
    [ARG_GROUP_SIZE] = {"Group size", COLLECTIVES},
    [ARG_LAUNCH_BYTES] = {"size", CALLS},
    [ARG_AWAITED_RECORD] = {"wait_on_cuda_event_record_corr_id", SYNCS},
    [ARG_SHAPES] = {"Input Dims", OPS},
    [ARG_TYPES] = {"Input type", OPS},
    [ARG_CONCRETE_INPUTS] = {"Concrete Inputs", OPS},
    [ARG_CALL_STACK] = {"Call stack", OPS},
    [ARG_MODULE_HIERARCHY] = {"Module Hierarchy", OPS},
    [ARG_STREAM] = {"stream", KERNELS | TRANSFERS | SYNCS},
    [ARG_GRID] = {"grid", KERNELS},
    [ARG_BLOCK] = {"block", KERNELS},
    [ARG_COLLECTIVE] = {"Collective name", COLLECTIVES},
    [ARG_GROUP] = {"Process Group Name", COLLECTIVES},
    [ARG_GROUP_RANKS] = {"Process Group Ranks", COLLECTIVES},
    [ARG_DTYPE] = {"dtype", COLLECTIVES},
    [ARG_HOLDER] = {"Holder", 0},
    [ARG_STRIDES] = {"Input Strides", OPS},
    [ARG_LAUNCH_KERNEL] = {"kernel", CALLS},
    [ARG_LAUNCH_STREAM] = {"stream", CALLS},
    [ARG_AWAITED_STREAM] = {"wait_on_stream", SYNCS},
};

static unsigned look_up(Slice text, const Term *terms, size_t count, unsigned otherwise) {
  for (size_t i = 0; i < count; i++)
    if (slice_equals(text, terms[i].text))
      return terms[i].role;
  return otherwise;
}

unsigned dialect_role_of_category(Slice category) {
  return look_up(category, CATEGORIES, COUNT_OF(CATEGORIES), ROLE_UNKNOWN);
}

unsigned dialect_role_of_name(Slice name) {
  return look_up(name, NAMES, COUNT_OF(NAMES), ROLE_IGNORED);
}

unsigned dialect_role_of_pid(const char *pid) {
  return look_up(slice_of(pid), PIDS, COUNT_OF(PIDS), ROLE_UNKNOWN);
}

bool dialect_is_backward_flow(Slice category) {
  return slice_equals(category, "fwdbwd") || slice_equals(category, "forward_backward");
}

bool dialect_is_needed(unsigned role, const TraceNeeds *needs) {
  const bool IS_NEEDED[ROLE_COUNT] = {
      [ROLE_FRAME] = needs->frames,       [ROLE_SYNC] = needs->syncs,
      [ROLE_OVERHEAD] = needs->overheads, [ROLE_COMM_CALL] = needs->comm_calls,
      [ROLE_ALLOCATION] = needs->memory,  [ROLE_FAILED_ALLOCATION] = needs->memory,
      [ROLE_FLOW_START] = needs->flows,   [ROLE_FLOW_END] = needs->flows};
  return role <= ROLE_UNKNOWN || IS_NEEDED[role];
}

const char *dialect_id_key(unsigned role) {
  if (ROLE_BIT(role) & (OPS | ROLE_BIT(ROLE_COMM_CALL)))
    return "External id";
  return ROLE_BIT(role) & (CALLS | KERNELS | TRANSFERS | SYNCS) ? "correlation" : NULL;
}

uint64_t dialect_wanted_args(unsigned role, const TraceNeeds *needs) {
  uint64_t wanted = 0;
  for (int arg = 0; arg < ARG_FIRST_CUSTOM; arg++)
    if (ARGS[arg].roles & ROLE_BIT(role))
      wanted |= needs->args & ARG_BIT(arg);
  if (role <= ROLE_UNKNOWN)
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
