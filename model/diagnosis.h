// What `tracecsv report` shows: the analyses' tables, the findings drawn from them, and a comparison.
#pragma once

#include "model/records.h"
#include "model/report.h"
#include "model/sample.h"

// Each is the table of one command. Those that add up are per step.
typedef enum {
  PART_STEPS,
  PART_TIMINGS,
  PART_KERNELS,
  PART_CLASSES,
  PART_GPUS,
  PART_RANKS,
  PART_MEMORY_HOLDERS,
  PART_FUNCTION_STACKS,
  PART_MODULE_STACKS,
  PART_ANNOTATION_STACKS,
  PART_OP_STACKS, // under their phases
  PART_GAPS,      // by cause
  PART_PATH,
  PART_WHATIF, // from here on, parts are not tabulated from one summary's breakdowns
  PART_MODULES,
  PART_MEMORY_LEVELS, // thinned
  PART_STEP_TYPES,    // the only one that covers steps of every type
  PART_COUNT
} Part;

// The columns of the findings.
enum {
  FINDING_ID,
  FINDING_TITLE,
  FINDING_GAIN,
  FINDING_SHARE,
  FINDING_BYTES,
  FINDING_EVIDENCE,
  FINDING_ADVICE
};

#define OUT_OF_MEMORY_ID "out_of_memory"
#define STRAGGLER_ID "straggler"

// All zeros is empty.
typedef struct {
  Buffer subject;          // the inputs, as the user named them
  Buffer device_name;      // empty if unknown
  Table parts[PART_COUNT]; // without rows where the traces do not record it
  SampledSteps samples;    // those of the type that the parts are about come first
  Notes warnings;          // those of the findings' notes that put the figures in doubt
  Report findings;         // its one section has a row for each, the weightiest first
  Report verdict, change;  // of gate and of diff; empty without a baseline
} Diagnosis;

bool diagnosis_has_steps(const Diagnosis *diagnosis);
// False for an input with memory but no op, such as a snapshot.
bool diagnosis_has_time(const Diagnosis *diagnosis);
// The mean of a column of the steps, or BLANK.
int64_t diagnosis_step_mean(const Diagnosis *diagnosis, StepColumn column);
// The rank that a finding says the others wait for, or BLANK.
int64_t diagnosis_straggler(const Diagnosis *diagnosis);
void diagnosis_free(Diagnosis *diagnosis);

// Appends "gain 12.5 us a step (3.1%)" or "1.0 MiB a step", leaving out "a step" where there are none.
void add_gain(Buffer *out, const Diagnosis *diagnosis, const Cell *finding);
