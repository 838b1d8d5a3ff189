// Reads inputs, several at a time, and hands what they hold to a consumer in order. Each is freed before
// long, so many inputs never sit in memory together.
#pragma once

#include "analyzers/runs.h"
#include "base/notes.h"
#include "parsers/input_list.h"
#include "parsers/summary/sheet.h"

typedef struct {
  const char *command; // for messages
  TraceNeeds needs;
  TimelineOptions timeline;
  bool needs_steps; // so a trace that marks none deserves a note
  bool (*take_trace)(void *context, Timeline *timeline, Error *error);
  // For printed tables and CSVs; NULL if only traces will do.
  bool (*take_sheets)(void *context, Sheets *sheets, const char *file, Error *error);
  void *context;
} Consumer;

// What reading found out, apart from the data. All zeros is nothing yet.
typedef struct {
  size_t traces, summaries;
  Runs runs;
  Pool ranks, steps, files;
  size_t selected_steps;
  bool found_within;
  Oddities oddities;
  const char *first_file[ODDITY_COUNT];
  Notes notes;
} Reading;

bool pipeline_run(InputList *inputs, const Consumer *consumer, unsigned threads, bool quiet, Reading *reading,
                  Error *error);

// Describes the first place and the count of one kind of oddity.
void reading_describe(const Reading *reading, Oddity oddity, Buffer *out);
// Prints the warnings and, unless `quiet`, the notes.
void reading_report(const Reading *reading, bool quiet);
void reading_free(Reading *reading);
