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
    {"mtia_ccp_events", ROLE_COMMAND},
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

static const struct {
  const char *prefix;
  uint8_t filed_as, kind;
} WORK[] = {
    {"__amd_rocclr_copyBuffer", KIND_KERNEL, KIND_MEMCPY},
    {"MEMORY_COPY_", KIND_KERNEL, KIND_MEMCPY},
    {"dma_request", ROLE_COMMAND, KIND_MEMCPY},
    {"event_", ROLE_COMMAND, KIND_OTHER},
};

static const Term PIDS[] = {{"CPU functions", KIND_OP}, {"CUDA functions", KIND_KERNEL}};

enum {
  OPS = ROLE_BIT(KIND_OP) | ROLE_BIT(KIND_ANNOTATION),
  KERNELS = ROLE_BIT(KIND_KERNEL) | ROLE_BIT(ROLE_COMMAND),
  TRANSFERS = ROLE_BIT(KIND_MEMCPY) | ROLE_BIT(KIND_MEMSET) | ROLE_BIT(ROLE_COMMAND),
  UNKNOWNS = ROLE_BIT(ROLE_UNKNOWN),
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
    [ARG_LAUNCH_BYTES] = {"size", CALLS | ROLE_BIT(ROLE_COMMAND)},
    [ARG_AWAITED_RECORD] = {"wait_on_cuda_event_record_corr_id", SYNCS},
    [ARG_STEP] = {"step_num", UNKNOWNS},
    [ARG_RANK] = {"rank", 0},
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
    [ARG_COPY_DETAILS] = {"memcpy_details", UNKNOWNS},
    [ARG_FILL_DETAILS] = {"memset_details", UNKNOWNS},
    [ARG_KERNEL_DETAILS] = {"kernel_details", UNKNOWNS},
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

unsigned dialect_role_of_work(unsigned filed_as, const char *name) {
  for (size_t i = 0; i < COUNT_OF(WORK); i++)
    if (WORK[i].filed_as == filed_as && starts_with(name, WORK[i].prefix))
      return WORK[i].kind;
  return KIND_KERNEL;
}

bool dialect_is_backward_flow(Slice category) {
  return slice_equals(category, "fwdbwd") || slice_equals(category, "forward_backward");
}

bool dialect_is_needed(unsigned role, const TraceNeeds *needs) {
  const bool IS_NEEDED[ROLE_COUNT] = {[ROLE_FRAME] = needs->frames,
                                      [ROLE_SYNC] = needs->syncs,
                                      [ROLE_OVERHEAD] = needs->overheads,
                                      [ROLE_COMM_CALL] = needs->comm_calls,
                                      [ROLE_ALLOCATION] = needs->memory,
                                      [ROLE_FAILED_ALLOCATION] = needs->memory,
                                      [ROLE_FLOW_START] = needs->flows,
                                      [ROLE_FLOW_END] = needs->flows,
                                      [ROLE_END] = needs->args || needs->custom_arg_count};
  return role <= ROLE_COMMAND || IS_NEEDED[role];
}

const char *dialect_arg_key(Arg arg) {
  return ARGS[arg].key;
}

const char *dialect_id_key(unsigned role) {
  if (ROLE_BIT(role) & (OPS | ROLE_BIT(ROLE_COMM_CALL)))
    return "External id";
  if (role == ROLE_UNKNOWN)
    return "correlation_id";
  return ROLE_BIT(role) & (CALLS | KERNELS | TRANSFERS | SYNCS) ? "correlation" : NULL;
}

// Those that were asked for, and those that the builder works them out from.
static uint64_t args_to_read(const TraceNeeds *needs) {
  uint64_t args = needs->args | ARG_BIT(ARG_STEP) | ARG_BIT(ARG_COPY_DETAILS) | ARG_BIT(ARG_FILL_DETAILS);
  if (args & ARG_BIT(ARG_BYTES))
    args |= ARG_BIT(ARG_LAUNCH_BYTES);
  if (args & (ARG_BIT(ARG_REGISTERS) | ARG_BIT(ARG_GRID) | ARG_BIT(ARG_BLOCK)))
    args |= ARG_BIT(ARG_KERNEL_DETAILS);
  return args;
}

uint64_t dialect_wanted_args(unsigned role, const TraceNeeds *needs) {
  const unsigned SPANS = ROLE_BIT(ROLE_COMMAND + 1) - 1;
  unsigned roles = role != ROLE_END                 ? ROLE_BIT(role)
                   : dialect_is_needed(role, needs) ? SPANS & ~(unsigned)UNKNOWNS
                                                    : 0;
  uint64_t wanted = 0;
  for (int arg = 0; arg < ARG_FIRST_CUSTOM; arg++)
    if (ARGS[arg].roles & roles)
      wanted |= ARG_BIT(arg);
  wanted &= args_to_read(needs);
  if (roles & SPANS)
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
