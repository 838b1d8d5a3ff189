// The words for steps: how they were chosen, what each does, and its phases.
#pragma once

// Steps of different types are never averaged together.
typedef enum {
  TYPE_UNKNOWN,
  TYPE_TRAIN,
  TYPE_EVAL,
  TYPE_PREFILL,
  TYPE_DECODE,
  TYPE_MIXED, // prefill and decode in one step
  STEP_TYPE_COUNT
} StepType;

#define STEP_TYPE_BIT(type) (1U << (type))

// NULL for TYPE_UNKNOWN.
extern const char *const STEP_TYPE_NAMES[STEP_TYPE_COUNT];

typedef enum {
  STEPS_WHOLE_TRACE,
  STEPS_MARKED,     // by ProfilerStep#N
  STEPS_NAMED,      // by --step-name
  STEPS_OF_SERVER,  // by the names that vLLM and SGLang give them
  STEPS_OF_UPDATES, // by the optimizer, with evaluation between
  STEPS_OF_FETCHES, // by the data loader
  STEPS_OF_PASSES,  // by the period of the model's ops
  STEP_RULE_COUNT
} StepRule;

// Single words. Files store them, so they never change.
extern const char *const STEP_RULE_NAMES[STEP_RULE_COUNT];

typedef enum { PHASE_DATA, PHASE_FORWARD, PHASE_BACKWARD, PHASE_OPTIMIZER, PHASE_OTHER, PHASE_COUNT } Phase;

extern const char *const PHASE_NAMES[PHASE_COUNT];
