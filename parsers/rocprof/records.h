// What rocprofv3 records, whichever of its formats it was saved in, and the events that come of it.
#pragma once

#include "parsers/builder/builder.h"

// A number that the file does not give is BLANK.
typedef struct {
  unsigned role;
  Slice name; // of a kernel, a call or a marker; or a copy's direction
  int64_t start, end, correlation;
  int64_t pid, tid;
  int64_t device, source_device; // `device` is a copy's destination
  int64_t stream, queue, bytes;
  int64_t grid[3], workgroup[3]; // both in work-items
  int64_t registers, shared_memory;
} RocprofRecord;

// All zeros but the builder is a fresh one.
typedef struct {
  TraceBuilder *builder;
  Pool lanes; // pairs of a pid and a tid, or of a device and a stream
  Vec(uint32_t) threads;
  bool has_ops;
} Rocprof;

RocprofRecord rocprof_record(unsigned role);
// One that lacks its name or a time is noted as lost.
void rocprof_add(Rocprof *rocprof, const RocprofRecord *record);
// Call it after a trace's last record. It leaves `rocprof` fresh.
void rocprof_finish(Rocprof *rocprof);
// Fails, with advice, if nothing at all was recorded.
bool rocprof_check_has_events(const TraceBuilder *builder, Error *error);

// The role of a host record whose domain is such as "HIP_RUNTIME_API" or "MARKER_CORE_RANGE_API".
unsigned rocprof_role_of_domain(Slice domain);
// The role of a list in the JSON or a category in Perfetto, such as "hip_api"; or ROLE_UNKNOWN.
unsigned rocprof_role_of_category(Slice category);
// The first number in a text such as "Agent 2", or BLANK.
int64_t rocprof_agent_number(Slice text);
