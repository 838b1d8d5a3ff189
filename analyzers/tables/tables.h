// The tables that a summary gives. Each says what it needs in a plan, and then only arranges what was
// counted.
#pragma once

#include "base/choices.h"
#include "base/notes.h"
#include "model/results.h"
#include "model/summary.h"

// What the user asked for. Strings are borrowed.
typedef struct {
  const char *by, *metric;    // as typed, or NULL
  const char *columns, *sort; // so that costly columns are worked out only if they are named
  size_t depth;               // 0 for all
  bool per_step, as_timeline;
  bool is_for_reading;           // so the rows that hold time themselves come first
  double peak_tflops, peak_gbps; // 0 if not given
  const struct Scaling *scaling; // of whatif, or NULL
} Query;

typedef struct {
  const Query *query;
  const Summary *summary;
  Breakdown *breakdowns; // those that the table's own plan added; it may use them up
  Table *table;          // empty
  Notes *notes;
} Tabulation;

typedef struct {
  bool (*plan)(const Query *query, Plan *plan, Error *error);
  bool (*tabulate)(const Tabulation *job, Error *error);
} Tabulator;

extern const Tabulator TIMINGS_TABLE, STACKS_TABLE, STEPS_TABLE, GPU_TABLE, KERNELS_TABLE, MEMORY_TABLE,
    ROOFLINE_TABLE, RANKS_TABLE;

// What the tables share.

bool query_names_column(const Query *query, const char *column);
// Adds a grouping, and what it takes to divide its rows by their steps.
void plan_rows(const Query *query, Grouping grouping, Plan *plan);
// Fails unless some trace had device events.
bool require_device(const Summary *summary, Error *error);

// A column for each of the dimensions after the first `skipped`, and a row's cells in them.
void add_dimension_columns(Table *table, const Dimensions *dimensions, size_t skipped);
void set_dimension_cells(Table *table, Cell *first, const Dimensions *dimensions, size_t skipped,
                         const RowKey *key);

// The row of `groups` for a step's record, or for all of a trace's steps if that is NULL.
uint32_t find_row_of_steps(Breakdown *groups, const TraceFacts *facts, const Cell *step);
// With --per-step, divides each row by the number of steps that it covers: those of its own rank, say.
void divide_by_steps(const Tabulation *job, Breakdown *breakdown);

// Shown only where several traces have one rank.
extern const Column FILE_COLUMN;
// Fills the table with a copy of the records, with the file in place of the trace.
void copy_records(const Summary *summary, RecordType type, Table *table);
