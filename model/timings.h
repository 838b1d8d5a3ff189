// Figures by name: what a trace reduces to, and what a printed table or a timings CSV holds.
#pragma once

#include "model/events.h"
#include "model/table.h"

// What rows can be split by, beyond name and kind.
typedef enum {
  KEY_TABLE,
  KEY_OVERLOAD,
  KEY_SHAPE,
  KEY_STACK,
  KEY_MODULE,
  KEY_ANNOTATION,
  KEY_STEP,
  KEY_RANK,
  KEY_FILE,
  KEY_THREAD,
  KEY_STREAM,
  KEY_COUNT
} Key;

typedef enum {
  FIGURE_CALLS,
  FIGURE_SELF_CPU,
  FIGURE_CPU_TOTAL,
  FIGURE_CPU_AVG,
  FIGURE_SELF_CPU_PCT,
  FIGURE_SELF_DEVICE,
  FIGURE_DEVICE_TOTAL,
  FIGURE_DEVICE_AVG,
  FIGURE_SELF_DEVICE_PCT,
  FIGURE_SELF_CPU_MEM,
  FIGURE_CPU_MEM,
  FIGURE_SELF_DEVICE_MEM,
  FIGURE_DEVICE_MEM,
  FIGURE_WALL,
  FIGURE_MIN,
  FIGURE_MEDIAN,
  FIGURE_P95,
  FIGURE_MAX,
  FIGURE_STDDEV,
  FIGURE_COUNT
} Figure;

#define FIGURE_BIT(figure) (1U << (figure))
#define FLOPS_BIT FIGURE_BIT(FIGURE_COUNT)
#define UNATTRIBUTED "(unattributed)"

extern const Column KEY_COLUMNS[KEY_COUNT], FIGURE_COLUMNS[FIGURE_COUNT];

// The keys in use, in the order of their columns.
typedef struct {
  Key items[KEY_COUNT];
  size_t count;
} KeyList;

bool keys_contain(const KeyList *keys, Key key);
void keys_add(KeyList *keys, Key key);

typedef struct {
  const char *name, *keys[KEY_COUNT]; // NULL is blank
  Kind kind;
  uint32_t occurrence; // tells apart the rows that a printed table cut to one name
} TimingKey;

typedef struct {
  const TimingKey *key;
  int64_t figures[FIGURE_COUNT];         // in the units of FIGURE_COLUMNS, or BLANK
  double flops;                          // or NaN
  Vec(int64_t) durations;                // of each call, if statistics are wanted and only traces contributed
  uint32_t trace_parts, summary_parts;   // how many of each were added up here
  uint32_t cut_sources, last_cut_source; // the cut summaries that have this row
} TimingRow;

typedef struct {
  int64_t self_cpu, device;
} TimingTotals;

// All zeros is empty.
typedef struct {
  KeyList keys;
  Vec(TimingRow) rows;
  unsigned absent_figures;     // FIGURE_BITs that a source had no column for, so that sums are unknown
  unsigned given_extras;       // FIGURE_BITs of the extra columns in a timings CSV
  size_t sources, cut_sources; // a cut source lacks some rows
  TimingTotals totals;         // with the rows that are not listed
  Pool texts, index;
} Timings;

// Finds the row, or adds one of blanks; the key's text is copied. The row may move when another is added.
TimingRow *timings_row(Timings *timings, TimingKey key);
// Adds a row of a summary to a row.
void timings_add_part(TimingRow *row, const int64_t figures[FIGURE_COUNT], double flops);
// Adds a summary's rows, regrouped by the keys of `into`. `file` fills KEY_FILE where it has none.
void timings_merge(Timings *into, const Timings *from, const char *file);
// Whether a cut source leaves the row's figures unknown.
bool timings_row_is_unknown(const Timings *timings, const TimingRow *row);
// Whether the figure is a sum over calls.
bool figure_adds_up(Figure figure);
void timings_free(Timings *timings);

// The column for an attribute of PyTorch's averages, such as self_cuda_time_total, or NULL.
const char *column_for_torch_attribute(Slice attribute);
