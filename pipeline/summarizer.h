// The consumer behind every command that adds something up: inputs in, summaries out.
#pragma once

#include "pipeline/intake.h"

// All zeros, with a plan, takes only traces.
typedef struct {
  Intake intake;
  Plan plan;
  bool keeps_types_apart;                       // else all steps are in the summary of TYPE_UNKNOWN
  bool sets_whole_traces_apart;                 // as TYPE_UNKNOWN, where they would be averaged with steps
  bool takes_tables;                            // into the plan's first grouping
  bool takes_baselines;                         // in place of what the plan asks for
  const char *table_refusal, *baseline_refusal; // why not, where the usual words do not fit
  Table *printed;                               // NULL, or gets the cells of a lone input in PyTorch's words

  Summary of_type[STEP_TYPE_COUNT]; // one with no traces had no such steps
  size_t parts;
} Summarizer;

// Makes the summarizer, whose plan is now whole, the consumer of its intake.
void summarizer_prepare(Summarizer *summarizer, const TimelineOptions *options, bool needs_steps);
// The summary whose steps took the most time. A note says so if there are others.
Summary *summarizer_main_type(Summarizer *summarizer);
// Closes the intake too.
void summarizer_close(Summarizer *summarizer, Result *result);
