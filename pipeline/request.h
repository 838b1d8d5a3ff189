// What a caller asks of the pipeline. It borrows all of its text.
#pragma once

#include "analyzers/tables/tables.h"
#include "analyzers/timeline/timeline.h"

// Any thread may look at it while a request is answered.
typedef struct {
  atomic_uint_fast64_t bytes_read, total_bytes; // the total is 0 if unknown
  atomic_size_t runs_done, most_runs;           // of a gate that runs commands
} Progress;

// Which rows of a table to keep. All zeros keeps all.
typedef struct {
  Pattern match;
  const char *kinds;
  size_t top;
} RowChoice;

typedef enum {
  FORM_TABLE,
  FORM_PRINTED_TABLE, // timings in PyTorch's words
  FORM_FLAME_GRAPH,
  FORM_DRAWING, // of a graph
} Form;

struct Consumer;

// Learns what a command would count. The command then fails, without having touched its inputs.
typedef struct {
  void (*take_note)(void *context, const struct Consumer *consumer);
  void *context;
} Rehearsal;

typedef struct Request {
  const char *command; // for messages
  Strings inputs;      // none for standard input
  size_t threads;
  Query query;
  RowChoice rows;
  TimelineOptions timeline;
  Form form; // how the result will be shown, where that changes what it must hold

  bool compares_wholes, is_strict;
  double threshold_pct; // 0 if not given
  const char *checks, *baseline_path;
  Strings budgets, budget_files;
  const char *before_command, *after_command, *keep_folder; // for a gate that runs both sides
  size_t max_runs;                                          // 0 if not given
  const char *max_time;                                     // as typed

  Strings scales; // each REGEX=FACTOR
  const char *classes_path;
  Strings capture_paths;

  const char *output_path;    // NULL, or a file that the caller will write, and that must be no input
  Progress *progress;         // may be NULL
  const Rehearsal *rehearsal; // may be NULL
} Request;
