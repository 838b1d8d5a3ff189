// What a summary keeps one by one, and never adds up: steps, devices, collectives and memory. Each is a Table
// whose last column is the position of its trace in the summary.
#pragma once

#include "model/table.h"

typedef enum {
  RECORDS_OF_STEPS,
  RECORDS_OF_DEVICES,
  RECORDS_OF_COLLECTIVES,
  RECORDS_OF_HOLDERS, // of memory, at each device's peak
  RECORDS_OF_LEVELS,  // of memory, over time
  RECORDS_OF_GAPS,    // model/advice.h has the columns of these three
  RECORDS_OF_FORECASTS,
  RECORDS_OF_CULPRITS, // only beside forecasts
  RECORDS_OF_SAMPLES,  // model/sample.h has the columns of these two
  RECORDS_OF_SPANS,    // only beside samples
  RECORDS_OF_OUTLINES, // the levels of memory, thinned to what a chart shows
  RECORD_TYPE_COUNT
} RecordType;

#define RECORD_BIT(type) (1U << (type))

typedef enum {
  STEP_RANK,
  STEP_NUMBER,
  STEP_WALL,
  STEP_CPU,
  STEP_COMPUTE,
  STEP_EXPOSED_COMM,
  STEP_EXPOSED_COPY,
  STEP_IDLE,
  STEP_LAUNCHES,
  STEP_SYNCS,
  STEP_PEAK_DEVICE_MEM,
  STEP_DEVICE_BUSY,
  STEP_COPIED_BYTES,
  STEP_PEAK_CPU_MEM,
  STEP_TYPE,
  STEP_DATA, // the phase P is at STEP_DATA + P
  STEP_FORWARD,
  STEP_BACKWARD,
  STEP_OPTIMIZER,
  STEP_OTHER,
  STEP_BATCH_SIZE,
  STEP_TOKENS,
  STEP_LEFT_OUT, // why means leave the step out, such as "warm-up"; or NULL
  STEP_TRACE,
  STEP_COLUMN_COUNT
} StepColumn;

// Whether the column holds a figure of the step, and not what tells it from others.
bool step_column_is_figure(StepColumn column);

static inline bool step_column_is_peak(StepColumn column) {
  return column == STEP_PEAK_DEVICE_MEM || column == STEP_PEAK_CPU_MEM;
}

// Peaks do not add up: the highest stands.
static inline void step_total_add(int64_t *total, int64_t figure, StepColumn column) {
  if (step_column_is_peak(column))
    *total = max_i64(*total, figure);
  else
    add_recorded(total, figure);
}

enum {
  DEVICE_RANK,
  DEVICE_NAME,
  DEVICE_SPAN,
  DEVICE_COMPUTE,
  DEVICE_EXPOSED_COMM,
  DEVICE_EXPOSED_COPY,
  DEVICE_IDLE,
  DEVICE_COMM,
  DEVICE_OVERLAP,
  DEVICE_HOST_WAIT,
  DEVICE_KERNEL_WAIT,
  DEVICE_OTHER_WAIT,
  DEVICE_TRACE
};

// One rank's part in one collective. A trace's are in the order of their starts.
enum {
  COLLECTIVE_NAME,
  COLLECTIVE_GROUP,
  COLLECTIVE_MEMBERS,
  COLLECTIVE_BYTES,
  COLLECTIVE_DURATION,
  COLLECTIVE_START, // since 1970, if the trace says when it began
  COLLECTIVE_OPERATION,
  COLLECTIVE_GROUP_SIZE,
  COLLECTIVE_SEQUENCE,
  COLLECTIVE_STEP,
  COLLECTIVE_DEVICE, // blank if the host carries it out
  COLLECTIVE_TRACE
};

#define OUT_OF_MEMORY_ROW "[OutOfMemory]"

enum {
  HOLDER_RANK,
  HOLDER_DEVICE,
  HOLDER_PEAK,
  HOLDER_NAME,
  HOLDER_ANNOTATION,
  HOLDER_HELD,
  HOLDER_BLOCKS,
  HOLDER_FAILED_BYTES, // these two are of an OUT_OF_MEMORY_ROW, which holds nothing
  HOLDER_FAILED_OP,
  HOLDER_TRACE
};

enum { LEVEL_RANK, LEVEL_DEVICE, LEVEL_TIME, LEVEL_ALLOCATED, LEVEL_RESERVED, LEVEL_TRACE };

typedef struct {
  const char *name;
  const Column *columns;
  size_t column_count;
} RecordLayout;

extern const RecordLayout RECORD_LAYOUTS[RECORD_TYPE_COUNT];
extern const Column STEP_COLUMNS[STEP_COLUMN_COUNT];
