// What reading finds out about the inputs, apart from their figures.
#pragma once

#include "analyzers/timeline/remarks.h"
#include "model/summary.h"
#include "pipeline/pipeline.h"
#include "pipeline/runs.h"

// Of one trace or one input of tables. It is filled on the thread that read it. All zeros is empty.
typedef struct {
  char *label;      // its file, or its archive and its path in that
  size_t subfolder; // see Input
  size_t tables;    // 0 for a trace
  bool has_work, is_merged;
  bool is_front_end; // it is no rank, but belongs to the run of those beside it
  RunClues clues;
  Vec(int64_t) step_numbers;
  size_t selected_steps;
  bool found_within;
  Defects defects;
  Remarks remarks;
} CensusEntry;

// Fails if the trace cannot give the steps that were asked for. With `needs_steps`, having none gets a note.
bool census_entry_of_trace(CensusEntry *entry, Timeline *timeline, bool needs_steps, Error *error);
bool census_entries_share_folder(const CensusEntry *a, const CensusEntry *b);
void census_entry_free(CensusEntry *entry);

// All zeros is nothing yet.
typedef struct {
  size_t traces, tables;
  Runs runs;
  Pool ranks, steps, files, folders;
  Pool uses; // of a file and, in a merged one, a rank
  Vec(size_t) use_counts;
  Vec(uint32_t) job_in_folder; // the run of the latest rank in each folder, or NONE
  Pool note_subjects;
  size_t selected_steps;
  bool found_within;
  Defects defects;
  const char *first_file[DEFECT_COUNT];
  Notes notes, warnings;
  const char *first_fault; // one of the warnings, or NULL
} Census;

// Entries come in the order of the inputs.
Origin census_add(Census *census, const CensusEntry *entry);
// Tells of a trace with no work, after all others. If no other has its rank, that rank is lost.
void census_add_workless(Census *census, const CensusEntry *entry);
bool census_has_ranks_beside(const Census *census, const CensusEntry *entry);
// Fails if the filters picked nothing from any input.
bool census_check_filters(const Census *census, const TimelineOptions *options, Error *error);
// Fails, as a gate must, if an input was cut short, lost events, or has times that cannot be right.
bool census_check_whole(const Census *census, Error *error);
void census_add_warnings(const Census *census, Notes *warnings);
// Adds the warnings, counts and notes, and marks the result if it is incomplete.
void census_report(const Census *census, Result *result);
void census_free(Census *census);
