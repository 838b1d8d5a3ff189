// A table of events, stored as one array for each field.
#pragma once

#include "base/number.h"
#include "base/range.h"

// Stamps and durations stay below this, so that their sums and differences fit in 64 bits.
#define TIME_LIMIT ((int64_t)1 << 61)

typedef enum {
  KIND_OP,
  KIND_ANNOTATION,
  KIND_RUNTIME,
  KIND_KERNEL,
  KIND_MEMCPY,
  KIND_MEMSET,
  KIND_OTHER,
  KIND_COUNT
} Kind;

extern const char *const KIND_NAMES[KIND_COUNT];

static inline bool kind_is_device(Kind kind) {
  return kind >= KIND_KERNEL && kind <= KIND_MEMSET;
}

// The keys of an event's `args` that an analysis can ask for.
typedef enum {
  ARG_SEQUENCE,
  ARG_FORWARD_THREAD,
  ARG_BYTES,
  ARG_DEVICE_TYPE,
  ARG_DEVICE_ID,
  ARG_ADDRESS,
  ARG_TOTAL_ALLOCATED,
  ARG_TOTAL_RESERVED,
  ARG_ELEMENTS_IN,
  ARG_ELEMENTS_OUT,
  ARG_REGISTERS,
  ARG_SHARED_MEMORY,
  ARG_OCCUPANCY,
  ARG_COLLECTIVE_SEQUENCE, // counts a process group's collectives
  ARG_GROUP_SIZE,
  ARG_LAUNCH_BYTES,   // of a ROCm runtime call that copies
  ARG_AWAITED_RECORD, // of a sync: the correlation of the call that recorded its event, or -1
  ARG_STEP,           // this and the next serve the builder, and are gone from a finished trace
  ARG_RANK,
  ARG_FIRST_TEXT, // from here on a value is the id of a string
  ARG_SHAPES = ARG_FIRST_TEXT,
  ARG_TYPES,
  ARG_CONCRETE_INPUTS,
  ARG_CALL_STACK,
  ARG_MODULE_HIERARCHY,
  ARG_STREAM,
  ARG_GRID,
  ARG_BLOCK,
  ARG_COLLECTIVE,
  ARG_GROUP,
  ARG_GROUP_RANKS,
  ARG_DTYPE,
  ARG_HOLDER, // of an allocation: the code that made it, where the file says so
  ARG_STRIDES,
  ARG_LAUNCH_KERNEL,  // of a ROCm runtime call: the kernel's name
  ARG_LAUNCH_STREAM,  // likewise: the stream's address
  ARG_AWAITED_STREAM, // of a sync, or "-1"
  ARG_COPY_DETAILS,   // these three serve the builder too
  ARG_FILL_DETAILS,
  ARG_KERNEL_DETAILS,
  ARG_FIRST_CUSTOM, // keys that the user named
  ARG_LIMIT = 64
} Arg;

#define ARG_BIT(arg) ((uint64_t)1 << (arg))

typedef struct {
  size_t count, capacity;
  int64_t *start, *duration; // nanoseconds
  int64_t *id; // the correlation of a launch or device event, a flow's id, else the External id; or BLANK
  uint32_t *name, *thread;
  uint8_t *kind;
  int64_t *args[ARG_LIMIT]; // NULL for a key that no event has
  uint64_t present_args;
} Events;

static inline int64_t events_end(const Events *events, size_t row) {
  return events->start[row] + events->duration[row];
}

#define NO_EXTENT ((Range){INT64_MAX, INT64_MIN})

// Widens a stretch of time to hold a row, or all of them.
static inline Range extent_with(Range extent, const Events *events, size_t row) {
  return (Range){min_i64(extent.first, events->start[row]), max_i64(extent.last, events_end(events, row))};
}

Range events_extent(const Events *events, Range extent);

// The caller sorts the table again.
static inline void events_move(Events *events, size_t row, int64_t shift) {
  events->start[row] = max_i64(1 - TIME_LIMIT, min_i64(events->start[row] + shift, TIME_LIMIT - 1));
}

static inline int64_t events_arg(const Events *events, Arg arg, size_t row) {
  return events->args[arg] ? events->args[arg][row] : BLANK;
}

void events_grow(Events *events);
// Gives back the room for further rows.
void events_trim(Events *events);

// Adds a row whose args are blank; the caller sets its other fields.
static inline size_t events_add(Events *events) {
  if (events->count == events->capacity)
    events_grow(events);
  for (uint64_t rest = events->present_args; rest; rest &= rest - 1)
    events->args[__builtin_ctzll(rest)][events->count] = BLANK;
  return events->count++;
}

void events_add_arg_column(Events *events, Arg arg);

static inline void events_set_arg(Events *events, Arg arg, size_t row, int64_t value) {
  if (!events->args[arg])
    events_add_arg_column(events, arg);
  events->args[arg][row] = value;
}

void events_drop_args(Events *events, uint64_t args);
// Overwrites a row with another, of the same table or not.
void events_copy_row(Events *events, size_t row, const Events *from, size_t from_row);
// Keeps the given rows, in the given order.
void events_select(Events *events, const uint32_t *rows, size_t count, unsigned threads);
void events_free(Events *events);
