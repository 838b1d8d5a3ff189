// Shorthands for the readers of formats that hold records of numbers, where Chrome's JSON has text.
#pragma once

#include "parsers/builder/builder.h"

// Moves the builder's place on to the next record, and checks the limits now and then.
static inline bool builder_count_record(TraceBuilder *builder, Error *error) {
  enum { RECORDS_BETWEEN_CHECKS = 1024 };
  return ++builder->place % RECORDS_BETWEEN_CHECKS != 0 || builder_check_limits(builder, error);
}

static inline bool builder_wants(const TraceBuilder *builder, Arg arg) {
  return builder->needs->args & ARG_BIT(arg);
}

// Whether the command is about memory, rather than one that only sums it up beside its timings.
static inline bool looks_into_memory(const TraceNeeds *needs) {
  return needs->memory && needs->args & (ARG_BIT(ARG_HOLDER) | ARG_BIT(ARG_TOTAL_RESERVED));
}

// These three do nothing if the arg is not wanted, or if its first number is BLANK.
static inline void builder_set_number(const TraceBuilder *builder, EventRef event, Arg arg, int64_t number) {
  if (builder_wants(builder, arg) && number != BLANK)
    builder_set_arg(event, arg, number);
}

void builder_set_number_as_text(TraceBuilder *builder, EventRef event, Arg arg, int64_t number);
// A grid or a block, as PyTorch writes it: "[128, 1, 1]".
void builder_set_sizes(TraceBuilder *builder, EventRef kernel, Arg arg, const int64_t sizes[3]);

// For a figure about the machine, which a profiler that does not know it gives as 0.
static inline int64_t positive_or_blank(int64_t number, int64_t limit) {
  return number > 0 && number < limit ? number : BLANK;
}
