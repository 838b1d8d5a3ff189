// What a step does. Steps of different types are never averaged together.
#pragma once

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
