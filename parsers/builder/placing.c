#include "parsers/builder/placing.h"

#include "model/event_order.h"
#include "parsers/builder/xla.h"

// Other profilers share a category or two with PyTorch, such as ONNX Runtime's "Kernel".
static bool is_mostly_pytorch(const TraceBuilder *builder) {
  const unsigned ONLY_PYTORCH = ROLE_BIT(ROLE_FRAME) | ROLE_BIT(ROLE_SYNC) | ROLE_BIT(ROLE_COMMAND),
                 SHARED = ROLE_BIT(ROLE_OVERHEAD) | ROLE_BIT(ROLE_BOOKKEEPING);
  const Trace *trace = &builder->trace;
  bool has_known_spans = trace->host.count + trace->device.count > 0 || builder->roles & SHARED;
  return builder->roles & ONLY_PYTORCH ||
         (has_known_spans && (trace->has_schema || 10 * trace->host.count >= builder->unknown.count));
}

// The legacy profiler's device lanes repeat the ops, nested as on the host. The outermost are the work.
static void set_aside_nested_work(TraceBuilder *builder, Events *spans) {
  events_sort_for_nesting(spans, pool_count(&builder->trace.threads), builder->recipient->threads);
  for (size_t row = 0, outer = SIZE_MAX; row < spans->count; row++) {
    if (spans->kind[row] != KIND_KERNEL)
      continue;
    // Its device clock is a float, so an inner range can overhang; its middle tells.
    if (outer != SIZE_MAX && spans->thread[outer] == spans->thread[row] &&
        spans->start[row] + spans->duration[row] / 2 < events_end(spans, outer))
      spans->kind[row] = KIND_OTHER;
    else
      outer = row;
  }
}

// Returns the ROLE_BITs that pids gave.
static unsigned place_by_pid(const Trace *trace, Events *spans) {
  uint8_t *implied = NEW_ARRAY(uint8_t, pool_count(&trace->threads));
  unsigned roles = 0;
  for (uint32_t thread = 0; thread < pool_count(&trace->threads); thread++)
    roles |= ROLE_BIT(implied[thread] = (uint8_t)dialect_role_of_pid(trace_pid(trace, thread)));
  roles &= ~ROLE_BIT(ROLE_UNKNOWN);
  for (size_t row = 0; roles && row < spans->count; row++)
    spans->kind[row] = implied[spans->thread[row]];
  free(implied);
  return roles;
}

void place_unknown_spans(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  Events *spans = &builder->unknown;
  unsigned legacy_roles = place_by_pid(trace, spans);
  if (legacy_roles & ROLE_BIT(KIND_KERNEL))
    set_aside_nested_work(builder, spans);
  trace->is_pytorch = legacy_roles || is_mostly_pytorch(builder);
  if (!trace->is_pytorch && xla_wrote(trace))
    xla_place_spans(builder, spans);
  for (size_t row = 0; row < spans->count; row++) {
    if (spans->kind[row] == ROLE_UNKNOWN) {
      spans->kind[row] = trace->is_pytorch ? KIND_OTHER : KIND_OP;
      spans->id[row] = BLANK; // only XLA's are known to be correlations
    }
  }
  events_drop_args(spans, XLA_ARGS);
}

void classify_device_work(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  Events *device = &trace->device;
  enum { NOT_YET = 0xFF };
  uint8_t(*roles)[2] = memory_resize(NULL, pool_count(&trace->strings), sizeof *roles);
  memset(roles, NOT_YET, pool_count(&trace->strings) * sizeof *roles);
  for (size_t row = 0; row < device->count; row++) {
    unsigned filed_as = device->kind[row];
    if (filed_as != ROLE_COMMAND && (filed_as != KIND_KERNEL || trace->has_final_kinds))
      continue;
    uint8_t *role = &roles[device->name[row]][filed_as == ROLE_COMMAND];
    if (*role == NOT_YET)
      *role = (uint8_t)dialect_role_of_work(filed_as, trace_text(trace, device->name[row]));
    device->kind[row] = *role;
    if (*role == KIND_MEMCPY && events_arg(device, ARG_LAUNCH_BYTES, row) != BLANK) // MTIA's key for its size
      events_set_arg(device, ARG_BYTES, row, events_arg(device, ARG_LAUNCH_BYTES, row));
  }
  events_drop_args(device, ARG_BIT(ARG_LAUNCH_BYTES));
  free(roles);
}

void size_copies(TraceBuilder *builder) {
  Events *host = &builder->trace.host, *device = &builder->trace.device;
  if (!(builder->needs->args & ARG_BIT(ARG_BYTES)) || !host->args[ARG_LAUNCH_BYTES])
    return;
  Pool correlations = {0};
  Vec(int64_t) sizes = {0};
  for (size_t row = 0; row < host->count; row++)
    if (host->args[ARG_LAUNCH_BYTES][row] != BLANK && host->id[row] != BLANK &&
        pool_intern(&correlations, &host->id[row], sizeof *host->id) == sizes.count)
      vec_push(&sizes, host->args[ARG_LAUNCH_BYTES][row]);
  for (size_t row = 0; row < device->count; row++) {
    if (device->kind[row] == KIND_KERNEL || events_arg(device, ARG_BYTES, row) != BLANK)
      continue;
    uint32_t launch = pool_find(&correlations, &device->id[row], sizeof *device->id);
    if (launch < sizes.count) {
      events_set_arg(device, ARG_BYTES, row, sizes.items[launch]);
      sizes.items[launch] = 0; // a copy that is done in pieces counts once
    }
  }
  pool_free(&correlations);
  vec_free(&sizes);
  events_drop_args(host, ARG_BIT(ARG_LAUNCH_BYTES) & ~builder->needs->args);
}
