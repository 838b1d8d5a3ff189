// What the phases, categories and arg keys of the various profilers mean.
#pragma once

#include "model/trace.h"

// The first values are those of Kind.
typedef enum {
  ROLE_FRAME = KIND_COUNT,
  ROLE_BOOKKEEPING,
  ROLE_INSTANT,
  ROLE_FLOW_START,
  ROLE_FLOW_END,
  ROLE_END,
  ROLE_ASYNC,
  ROLE_IGNORED,
} Role;

#define ROLE_BIT(role) (1U << (role))

typedef struct {
  uint8_t role;        // a Kind or a Role
  bool is_begin;       // a B event, which an E will end
  bool is_kept;        // else only its role is noted
  bool reads_category; // else the phase alone decided
} Meaning;

Meaning dialect_meaning(Slice phase, Slice category, const TraceNeeds *needs);

// The arg that gives events of this role their id, or NULL.
const char *dialect_id_key(unsigned role);
// The ARG_BITs that are needed and that events of this role can have.
uint64_t dialect_wanted_args(unsigned role, const TraceNeeds *needs);
// Which of the `wanted` args a key gives.
uint64_t dialect_match_args(Slice key, uint64_t wanted, const TraceNeeds *needs);
// The legacy autograd profiler tells host from device by pid alone. KIND_OTHER for any other pid.
Kind dialect_kind_of_pid(const char *pid);
