// What the categories, names and arg keys of the various profilers mean, whatever the format of the file.
#pragma once

#include "model/trace.h"

// What an event is to the builder. The first values are those of Kind.
typedef enum {
  ROLE_UNKNOWN = KIND_COUNT, // a span of no known category: the trace as a whole decides what it is
  ROLE_COMMAND,              // in a device's queue: its name tells a kernel from a copy or a wait
  ROLE_FRAME,                // a Python call
  ROLE_SYNC,                 // the device's record of a wait
  ROLE_OVERHEAD,             // of the profiler or the driver
  ROLE_BOOKKEEPING,          // a span that repeats others, and is never kept
  ROLE_COMM_CALL,            // a second entry for an op that carries a collective's args
  ROLE_ALLOCATION,           // or a free
  ROLE_FAILED_ALLOCATION,
  ROLE_FLOW_START, // at a forward op
  ROLE_FLOW_END,   // at its backward op
  ROLE_END,        // of a span that was only begun
  ROLE_IGNORED,
  ROLE_COUNT
} Role;

#define ROLE_BIT(role) (1U << (role))

// The role of a span of this category, or ROLE_UNKNOWN.
unsigned dialect_role_of_category(Slice category);
// The role that a name such as "[memory]" gives an instant, or adds to an op; else ROLE_IGNORED.
unsigned dialect_role_of_name(Slice name);
// The Kind of device work that was filed as KIND_KERNEL or ROLE_COMMAND.
unsigned dialect_role_of_work(unsigned filed_as, const char *name);
// Whether flows of this category lead from forward to backward ops.
bool dialect_is_backward_flow(Slice category);
// The legacy autograd profiler tells host from device by pid alone. ROLE_UNKNOWN for any other pid.
unsigned dialect_role_of_pid(const char *pid);

bool dialect_is_needed(unsigned role, const TraceNeeds *needs);
// The key of the arg that gives events of this role their id, or NULL.
const char *dialect_id_key(unsigned role);
// The ARG_BITs that are needed and that events of this role can have.
uint64_t dialect_wanted_args(unsigned role, const TraceNeeds *needs);
// Which of the `wanted` args a key gives.
uint64_t dialect_match_args(Slice key, uint64_t wanted, const TraceNeeds *needs);
// The key of an arg below ARG_FIRST_CUSTOM.
const char *dialect_arg_key(Arg arg);
