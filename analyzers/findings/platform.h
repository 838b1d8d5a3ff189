// What a job runs on, as the names in its trace tell it, so that advice suits its framework and its device.
#pragma once

#include "model/diagnosis.h"
#include "model/events.h"
#include "model/figure.h"
#include "model/summary.h"

// Whose options advice may name. PyTorch on an accelerator of another make has its vendor's, so it is OTHER.
typedef enum { FRAMEWORK_OTHER, FRAMEWORK_PYTORCH, FRAMEWORK_JAX, FRAMEWORK_TENSORFLOW } Framework;

typedef enum { RUNTIME_OTHER, RUNTIME_CUDA, RUNTIME_HIP } Runtime;

typedef struct {
  Framework framework;
  Runtime runtime;
  const char *device; // "GPU" or "device"
  bool is_server;     // vLLM or SGLang, which compile the model and capture its graphs themselves
} Platform;

Platform platform_of(const Diagnosis *diagnosis, const Summary *summary);

// One thing, said for each framework. `any` stands in for those that are NULL.
typedef struct {
  const char *any, *pytorch, *jax, *tensorflow;
} Wordings;

const char *wording_for(const Platform *platform, Wordings wordings);

// The calls in a step of the rows of this kind whose names hold one of the `|`-separated words;
// NULL takes them all.
double calls_of_rows(const Diagnosis *diagnosis, Kind kind, const char *words);
// Whether an op or an annotation has such a name.
bool has_span(const Diagnosis *diagnosis, const char *words);
// A figure of the rows with just this name, for a step.
int64_t figure_of_name(const Diagnosis *diagnosis, const char *name, Figure figure);
