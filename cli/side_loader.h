// Reads one side of a comparison: traces, a baseline file, a printed table or a timings CSV.
#pragma once

#include "analyzers/compare/budget_checks.h"
#include "analyzers/compare/measure.h"
#include "cli/options.h"
#include "cli/pipeline.h"

// All zeros before side_loader_list.
typedef struct {
  InputList inputs;
  Measuring measuring;
  BudgetChecks *budgets;     // may be NULL
  const Consumer *alongside; // gets each trace too; may be NULL
  const TimelineOptions *timeline;
  Reading reading;
  Vec(size_t) ranks_in_run;
  Pool run_ranks;
  Side side;
} SideLoader;

// Finds the side's files, and checks that the output is none of them.
bool side_loader_list(SideLoader *loader, const Strings *paths, const Options *options, Error *error);
// Whether the side is a printed table or a timings CSV, which hold all of a trace and not just its steps.
bool side_loader_is_summary(const SideLoader *loader);
bool side_loader_read(SideLoader *loader, const Options *options, bool steady_steps_only, Error *error);
// Prints the sides' warnings, and their notes once each, and frees them.
void side_loaders_close(SideLoader *loaders, size_t count, bool quiet);
