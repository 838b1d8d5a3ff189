// A result with more than one table: a sentence, a verdict, sections and notes.
#pragma once

#include "base/notes.h"
#include "model/table.h"

typedef struct {
  const char *key, *title; // for JSON and for people; static
  Table table;
} Section;

enum { MOST_SECTIONS = 16 };

// All zeros is empty.
typedef struct {
  const char *verdict; // static, or NULL
  Buffer headline;
  size_t baseline_runs, candidate_runs;
  Section sections[MOST_SECTIONS];
  size_t section_count;
  Notes notes;
} Report;

Table *report_add_section(Report *report, const char *key, const char *title, const Column *columns,
                          size_t column_count);
void report_free(Report *report);

// For sentences: 50.0 us, 20.07 ms or 1.25 s; 1.2 GiB.
void add_duration(Buffer *out, double nanoseconds);
void add_byte_count(Buffer *out, double bytes);
// A name short enough for a sentence.
void add_brief_name(Buffer *out, const char *name);
