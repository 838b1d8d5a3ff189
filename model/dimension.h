// What figures can be split by. --by, the columns, the help and what the reader keeps all come from this
// table.
#pragma once

#include "model/table.h"
#include "model/trace.h"

typedef enum {
  OFFERED = 1 << 0,        // --by takes it
  NESTS = 1 << 1,          // its values are the frames of a stack
  OF_PYTHON = 1 << 2,      // it comes from Python frames
  OF_FORWARD = 1 << 3,     // backward work must be tied to its forward op
  OF_STEPS = 1 << 4,       // it comes from the step that an event is in
  OF_TRACE = 1 << 5,       // it is the same throughout a trace
  OF_ORIGIN = 1 << 6,      // it is known only once the traces before have been read
  OF_DEVICE_WORK = 1 << 7, // only device work has a value
  OF_PHASES = 1 << 8,      // it comes from the phase that an event is in
  TEXT_VALUES = 1 << 9,    // it sorts as text, even where it looks like a number
} DimensionTrait;

enum { OF_STACKS = OFFERED | NESTS | OF_FORWARD | TEXT_VALUES };

// Each row has: its id; its word for --by; its column; the function in analyzers/reduce/dimension_values.c
// that gives an event its value; its traits; and the args that the reader must keep.
#define DIMENSION_TABLE(ROW)                                                                      \
  ROW(TABLE, "table", "table", no_value, OF_TRACE, 0)                                             \
  ROW(OVERLOAD, "overload", "overload", no_value, TEXT_VALUES, 0)                                 \
  ROW(SHAPE, "shape", "input_shapes", shapes_of, OFFERED | TEXT_VALUES, ARG_BIT(ARG_SHAPES))      \
  ROW(STACK, "stack", "stack", stack_of, OF_STACKS | OF_PYTHON, ARG_BIT(ARG_CALL_STACK))          \
  ROW(FUNCTION, "function", "function", frame_of, OF_STACKS | OF_PYTHON, ARG_BIT(ARG_CALL_STACK)) \
  ROW(MODULE, "module", "module", path_of, OF_STACKS | OF_PYTHON, ARG_BIT(ARG_MODULE_HIERARCHY))  \
  ROW(MODULE_CLASS, "module-class", "module_class", frame_of, OF_STACKS | OF_PYTHON,              \
      ARG_BIT(ARG_MODULE_HIERARCHY))                                                              \
  ROW(ANNOTATION, "annotation", "annotation", frame_of, OF_STACKS, 0)                             \
  ROW(OP, "op", "op", launching_op_of, OFFERED | OF_DEVICE_WORK | NESTS | TEXT_VALUES, 0)         \
  ROW(CLASS, "class", "class", class_of, OFFERED | OF_DEVICE_WORK | TEXT_VALUES, 0)               \
  ROW(DTYPE, "dtype", "dtype", dtype_of, OFFERED | TEXT_VALUES, ARG_BIT(ARG_TYPES))               \
  ROW(STEP, "step", "step", step_of, OFFERED | OF_STEPS, 0)                                       \
  ROW(STEP_TYPE, "step-type", "step_type", step_type_of, OFFERED | OF_STEPS | TEXT_VALUES, 0)     \
  ROW(PHASE, "phase", "phase", phase_of, OFFERED | OF_PHASES | TEXT_VALUES, 0)                    \
  ROW(RANK, "rank", "rank", rank_of, OFFERED | OF_TRACE, 0)                                       \
  ROW(RUN, "run", "run", no_value, OFFERED | OF_TRACE | OF_ORIGIN, 0)                             \
  ROW(FILE, "file", "file", no_value, OFFERED | OF_TRACE | OF_ORIGIN | TEXT_VALUES, 0)            \
  ROW(THREAD, "thread", "thread", thread_of, OFFERED, 0)                                          \
  ROW(DEVICE, "device", "device", device_of, OFFERED | OF_DEVICE_WORK, 0)                         \
  ROW(STREAM, "stream", "stream", stream_of, OFFERED | OF_DEVICE_WORK, ARG_BIT(ARG_STREAM))

#define DIMENSION_ID(id, ...) BY_##id,
typedef enum { DIMENSION_TABLE(DIMENSION_ID) DIMENSION_COUNT } Dimension;
#undef DIMENSION_ID

typedef struct {
  const char *word;
  Column column;
  unsigned traits;
  uint64_t args;
} DimensionInfo;

extern const DimensionInfo DIMENSIONS[DIMENSION_COUNT];

static inline bool dimension_is(Dimension dimension, DimensionTrait trait) {
  return DIMENSIONS[dimension].traits & trait;
}

void dimension_needs(Dimension dimension, TraceNeeds *needs);
// What ties backward work to its forward op.
void backward_needs(TraceNeeds *needs);

// In the order of their columns. All zeros is none.
typedef struct {
  Dimension items[DIMENSION_COUNT];
  size_t count;
} Dimensions;

bool dimensions_contain(const Dimensions *list, Dimension dimension);
// Whether any of them has the trait.
bool dimensions_have(const Dimensions *list, DimensionTrait trait);
// Does nothing if it is there already.
void dimensions_add(Dimensions *list, Dimension dimension);
void dimensions_add_all(Dimensions *list, const Dimensions *more);
void dimensions_remove(Dimensions *list, Dimension dimension);

// A list for --by, parsed.
typedef struct {
  Dimensions dimensions;
  size_t stack_frames; // the N of stack:N, or 0
  unsigned own_words;  // a bit for each of the command's own words that is in the list
} Split;

// `by` may be NULL. `own_words` are what the command takes beside dimensions, such as "name"; NULL ends them.
bool split_parse(const char *by, const char *const *own_words, Split *split, Error *error);
// Appends the words that --by takes.
void add_dimension_words(Buffer *out);
