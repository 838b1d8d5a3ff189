// The shape of an analysis: it takes traces one at a time and builds a Table.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/notes.h"
#include "model/timings.h"

// What the user asked for. Strings are borrowed.
typedef struct {
  const char *by, *metric;    // as typed, or NULL
  const char *columns, *sort; // so that costly columns are worked out only if they are named
  size_t depth;               // 0 for all
  bool per_step, as_timeline;
  double peak_tflops, peak_gbps; // 0 if not given
} Query;

bool query_names_column(const Query *query, const char *column);

typedef struct Analysis Analysis;

typedef struct {
  size_t state_size; // of `Analysis.state`, which starts as zeros
  // Checks the query, adds the columns and says what it needs of the reader.
  bool (*start)(Analysis *analysis, TraceNeeds *needs, Error *error);
  bool (*add_trace)(Analysis *analysis, Timeline *timeline, Error *error);
  // The rest may be NULL.
  bool (*finish)(Analysis *analysis, Error *error);
  void (*release)(void *state);
} Analyzer;

struct Analysis {
  const Analyzer *analyzer;
  Query query;
  void *state;
  Table table;
  Notes notes;
  Pool row_index;
  size_t step_count; // selected, over all traces
  Pool ranks;
  bool repeats_a_rank, has_device;
};

// Free the analysis even if one of these fails.
bool analysis_start(Analysis *analysis, const Analyzer *analyzer, Query query, TraceNeeds *needs,
                    Error *error);
bool analysis_add_trace(Analysis *analysis, Timeline *timeline, Error *error);
bool analysis_finish(Analysis *analysis, Error *error);
void analysis_free(Analysis *analysis);

// For analyzers.

// Shown only where several traces have one rank.
extern const Column FILE_COLUMN;
// A `finish` for tables with a rank column.
bool analysis_sort_by_rank(Analysis *analysis, Error *error);
// The row with this key, added if new. Text in a key must be the table's own copy.
Cell *analysis_row(Analysis *analysis, const void *key, size_t size);
// With --per-step, divides the columns from `first` to `last` by the number of steps.
void analysis_divide_by_steps(Analysis *analysis, size_t first, size_t last);
// Finds `text` among the choices for an option.
bool choose(const char *option, const char *text, const char *const *choices, size_t count, size_t *choice,
            Error *error);
// Fails unless some trace had device events.
bool analysis_require_device(const Analysis *analysis, Error *error);
bool require_shapes(const Trace *trace, Error *error);

extern const Analyzer TIMINGS_ANALYZER, STACKS_ANALYZER, STEPS_ANALYZER, GPU_ANALYZER, KERNELS_ANALYZER,
    MEMORY_ANALYZER, ROOFLINE_ANALYZER, RANKS_ANALYZER, EVENTS_ANALYZER;
