// Figures in rows, keyed by a name and some dimensions. Only rows that something counted for exist, and two
// breakdowns merge exactly. A trace reduces to these, and printed tables, CSVs and baselines are read into
// them.
#pragma once

#include "model/dimension.h"
#include "model/figure.h"

// The rows that no event names.
#define UNATTRIBUTED "(unattributed)"
#define IDLE_ROW "(idle)"
#define LOOSE_MEMORY_ROW "[memory]"

// What the rows stand for.
typedef enum {
  ROWS_OF_EVENTS,  // spans and device work, by name
  ROWS_OF_KERNELS, // device work alone, with how it was launched
  ROWS_OF_COSTS,   // ops, with their time and what their shapes say that they cost
  ROWS_OF_FRAMES,  // the frames of stacks, each under its parent
  ROWS_OF_PATH,    // what is on the critical path; a row's occurrence is its Bound
  ROWS_OF_GAPS,    // the causes of the devices' idle time
} RowMeaning;

// The costly figures, which are counted only on request.
typedef enum {
  WITH_WALL = 1 << 0,
  WITH_WALL_TO_KERNELS = 1 << 1, // a busy device's time goes to the kernel, not to its op
  WITH_MEMORY = 1 << 2,
  WITH_DURATIONS = 1 << 3,
  WITH_FLOPS = 1 << 4,
  WITH_LAUNCH_SETTINGS = 1 << 5,
  WITH_QUIET = 1 << 6,            // beside WITH_WALL
  WITH_AWAITED_BACKWARD = 1 << 7, // a range around backward() holds what autograd's threads do meanwhile
} Detail;

// Stacks are cut here unless a depth is asked for, since their text grows with the square of it.
enum { DEFAULT_STACK_DEPTH = 512 };

// How a breakdown is made from a trace.
typedef struct {
  RowMeaning meaning;
  Dimensions by;
  Dimension nesting; // whose frames the rows are; DIMENSION_COUNT for annotations, or another profiler's ops
  size_t depth;      // the outer frames that have rows, or the inner ones that BY_STACK keeps; 0 for all
  unsigned details;  // of Detail
  bool is_optional;  // what a trace does not record is left out, and is no error
  bool keeps_splits_of_tables; // `by` becomes whatever the tables among the inputs are split by
  const Pool *only_names;      // NULL for all
} Grouping;

// The text is borrowed, and NULL is blank.
typedef struct {
  const char *name;
  Kind kind;           // KIND_COUNT for a frame
  uint32_t parent;     // of a frame: the position of an earlier row plus one, or 0
  uint32_t occurrence; // tells apart rows that would have one key, such as those that a table cut to one name
  const char *values[DIMENSION_COUNT];
} RowKey;

// Those of a row's longest call.
typedef struct {
  int64_t duration, registers, shared_memory, occupancy;
  const char *grid, *block;
} LaunchSettings;

typedef Vec(int64_t) Durations;

typedef struct {
  int64_t figures[FIGURE_COUNT];       // or BLANK
  double flops, traffic;               // or NaN; traffic is in bytes
  Durations durations;                 // of each call, WITH_DURATIONS
  LaunchSettings *settings;            // or NULL
  uint32_t trace_parts, table_parts;   // how many of each were added up here
  uint32_t cut_tables, last_cut_table; // the cut tables that have this row
} Row;

typedef struct {
  int64_t self_cpu, device;
} TimingTotals;

// All zeros but for `grouping` is empty.
typedef struct {
  Grouping grouping;
  Vec(Row) rows;
  size_t sources;          // the traces and tables that were added up
  size_t lacking_sources;  // traces that do not record what an optional grouping needs
  size_t cut_tables;       // a cut table lacks some of its rows
  bool may_be_cut;         // a CSV has no shares, which would tell
  unsigned absent_figures; // FIGURE_BITs that a table had no column for, so that sums are unknown
  unsigned given_extras;   // FIGURE_BITs of the extra columns in a timings CSV
  unsigned guessed_totals; // FIGURE_BITs of the self times whose totals a cut table does not state
  TimingTotals totals;     // with the rows that are not listed
  Pool texts, keys;
} Breakdown;

// The position of the row, which is added with blank figures if it is new. The key's text is copied, and its
// values for dimensions that the breakdown is not split by are passed over.
uint32_t breakdown_find(Breakdown *breakdown, const RowKey *key);
RowKey breakdown_key(const Breakdown *breakdown, size_t position);
// An order of named rows that does not depend on that of the inputs.
int compare_row_keys(const RowKey *a, const RowKey *b);

// The row may move when another is added.
static inline Row *breakdown_row(Breakdown *breakdown, const RowKey *key) {
  uint32_t position = breakdown_find(breakdown, key);
  return &breakdown->rows.items[position];
}

static inline bool breakdown_is_by(const Breakdown *breakdown, Dimension dimension) {
  return dimensions_contain(&breakdown->grouping.by, dimension);
}

Row blank_row(void);
// Makes the blanks among these FIGURE_BITs 0.
void row_mark_recorded(Row *row, unsigned figures);
// Keeps them if they are those of the longest call so far.
void row_offer_settings(Breakdown *breakdown, Row *row, const LaunchSettings *settings);
// Adds `part` to a row of `breakdown`. A figure that cannot be added up, such as a median, becomes blank.
void breakdown_add_part(Breakdown *breakdown, Row *row, const Row *part);
// Adds the rows of `from`, regrouped by the dimensions of `into`. `given` has the values of those that `from`
// is not split by, and may be NULL.
void breakdown_merge(Breakdown *into, const Breakdown *from, const RowKey *given);
// Whether a cut table leaves the row's figures unknown.
bool breakdown_row_is_unknown(const Breakdown *breakdown, const Row *row);
// Replaces `out` with the frames of a row, root first, joined by `;`.
const char *breakdown_path(const Breakdown *breakdown, size_t position, Buffer *out);
void breakdown_free(Breakdown *breakdown);
