// What reading finds out about the inputs, apart from their figures.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/summary.h"
#include "parsers/input_list.h"
#include "pipeline/pipeline.h"
#include "pipeline/runs.h"

// Of one trace or one input of tables. It is filled on the thread that read it. All zeros is empty.
typedef struct {
  size_t tables; // 0 for a trace
  bool has_work;
  RunClues clues;
  Vec(int64_t) step_numbers;
  size_t selected_steps;
  bool found_within;
  Oddities oddities;
  Notes notes;
} CensusEntry;

// Fails if the trace cannot give the steps that were asked for. With `needs_steps`, having none gets a note.
bool census_entry_of_trace(CensusEntry *entry, Timeline *timeline, bool needs_steps, Error *error);
void census_entry_free(CensusEntry *entry);

// All zeros is nothing yet.
typedef struct {
  size_t traces, tables;
  Runs runs;
  Pool ranks, steps, files;
  Vec(size_t) uses_of_file;
  Pool note_subjects;
  size_t selected_steps;
  bool found_within;
  Oddities oddities;
  const char *first_file[ODDITY_COUNT];
  Notes notes;
} Census;

// Entries come in the order of the inputs.
Origin census_add(Census *census, const CensusEntry *entry, const Input *input);
// Fails if the filters picked nothing from any input.
bool census_check_filters(const Census *census, const TimelineOptions *options, Error *error);
// Fails, as a gate must, if an input was cut short or lost events.
bool census_check_whole(const Census *census, Error *error);
void census_add_warnings(const Census *census, Notes *warnings);
// Adds the warnings, counts and notes, and marks the result if it is incomplete.
void census_report(const Census *census, Result *result);
void census_free(Census *census);
