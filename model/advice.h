// The words for why a step is slow, and for the usual ways to make it faster.
#pragma once

#include "model/classes.h"
#include "model/table.h"

// What a stretch of the critical path is limited by.
typedef enum { BOUND_HOST, BOUND_DEVICE, BOUND_COMMUNICATION, BOUND_LAUNCH, BOUND_COUNT } Bound;

extern const char *const BOUND_NAMES[BOUND_COUNT];

// A device's idle time that the host did not cause: its next work had been launched.
#define QUEUED_ROW "(queued)"
#define HAND_OVER_ROW "(between kernels)"

// On a job's path: the others have begun a step, and the late rank has not.
#define LATE_START_ROW "(late start)"

// The changes that are replayed. Files store their numbers, so new ones go at the end.
typedef enum {
  FIX_NOTHING,
  FIX_SCALES, // the user's own
  FIX_LOADER,
  FIX_COMPILATION,
  FIX_FIRST_LAUNCHES,
  FIX_ALLOCATOR,
  FIX_HOST_STALLS,
  FIX_GRAPHS,
  FIX_SYNCS,
  FIX_PAGEABLE_COPIES,
  FIX_FUSION,
  FIX_TENSOR_CORES,
  FIX_ATTENTION,
  FIX_COMMUNICATION,
  FIX_STRAGGLER,
  FIX_QUEUE,
  FIX_BACKLOG,
  FIX_LEAK, // this and the next have culprits, but no replay
  FIX_OUT_OF_MEMORY,
  FIX_GEMM_AT_ROOF,
  FIX_CONVOLUTION_AT_ROOF,
  FIX_ATTENTION_AT_ROOF,
  FIX_NORMALIZATION_AT_ROOF,
  FIX_REDUCTION_AT_ROOF,
  FIX_ELEMENTWISE_AT_ROOF,
  FIX_FULL_MFU, // has no replay either: its only record sums the time that the arithmetic takes at the peak
  FIX_COUNT
} Fix;

extern const char *const FIX_NAMES[FIX_COUNT];

// One term of a shift, as analyzers/replay/replay.h has them. A trace's are in order of fix, then of outlet.
enum {
  FORECAST_FIX,
  FORECAST_OUTLET, // one of the trace's records of collectives; or -1, -2 and so on for the ends of its
                   // stints
  FORECAST_FACTOR, // in millionths
  FORECAST_SOURCE, // one of the trace's records of collectives, or BLANK
  FORECAST_SHIFT,
  FORECAST_TRACE
};

enum { FORECAST_FACTOR_UNIT = 1000000 };

#define OUTSIDE_OPS "host code outside any op"
#define AFTER_LAST_OP "(end)"

// What a fix would change most in a trace. Its first record has no name, and holds the sums.
enum {
  CULPRIT_FIX,
  CULPRIT_NAME,
  CULPRIT_PLACE, // the user's line, module or annotation; or NULL
  CULPRIT_CALLS,
  CULPRIT_AMOUNT, // of time, or of memory
  CULPRIT_STEPS,  // in how many it occurs
  CULPRIT_NEXT, // of a stall in no span, the span that follows; or AFTER_LAST_OP. Older summaries have NULL.
  CULPRIT_TRACE
};

// A trace keeps so many of its longest gaps.
enum { MOST_GAPS = 100 };

enum { GAP_RANK, GAP_DEVICE, GAP_STEP, GAP_START, GAP_IDLE, GAP_CAUSE, GAP_AFTER, GAP_BEFORE, GAP_TRACE };

extern const Column FORECAST_COLUMNS[FORECAST_TRACE + 1], CULPRIT_COLUMNS[CULPRIT_TRACE + 1],
    GAP_COLUMNS[GAP_TRACE + 1];

// The columns of `path`. Those of dimensions come last.
enum {
  PATH_NAME,
  PATH_KIND,
  PATH_CALLS,
  PATH_TIME,
  PATH_SHARE,
  PATH_BOUND,
  PATH_SHORT_NAME,
  PATH_COLUMN_COUNT
};
// Those of `gaps --by cause`, likewise.
enum { CAUSE_NAME, CAUSE_GAPS, CAUSE_IDLE, CAUSE_SHARE, CAUSE_COLUMN_COUNT };
// Those of `whatif`.
enum { WHATIF_CHANGE, WHATIF_BEFORE, WHATIF_AFTER, WHATIF_DELTA, WHATIF_DELTA_PCT, WHATIF_COLUMN_COUNT };
