// A workload is a model, its data and its step. A job is one being run.
#pragma once

#include "workloads/engine/jit/interpreter.h"
#include "workloads/engine/jit/replay.h"
#include "workloads/engine/optimizer.h"
#include "workloads/images.h"
#include "workloads/settings.h"

#include <stdio.h>

typedef struct Job Job;

typedef enum {
  MODE_TRAIN,   // forward, backward and the optimizer
  MODE_FORWARD, // forward only, keeping what backward would need
  MODE_INFER    // forward only, in eval mode and without gradients
} Mode;

typedef struct {
  const char *name, *summary;
  const char *defaults, *gpu_defaults; // the second may be NULL
  const char *steps_key;               // the setting that counts its steps
  // Sets the model and its input, and for training the target.
  bool (*build)(Job *job, Error *error);
  // The rest may be NULL.
  void (*before_step)(Job *job);
  void (*after_step)(Job *job, Tensor *result);
  void (*finish)(Job *job);
} Workload;

struct Job {
  const Workload *workload;
  Engine *engine;
  const Settings *settings;
  FILE *log; // NULL for silence
  int64_t step, step_count;
  Mode mode;
  Dtype dtype; // that autocast casts to
  bool is_rehearsing;
  const char *step_label; // of a scope around each step, or NULL

  // The job retains or owns these.
  Module *model;
  Optimizer *optimizer;
  Tensor *input, *target;
  Images images;

  bool replays;
  TracedModel traced; // its graph has no body unless the job runs on one
  Interpreter *interpreter;
  Replay *replay;
};

Settings workload_settings(const Workload *workload, bool is_on_gpu);
// `auto` is the back end's narrow dtype for an optimized variant, and else fp32.
Dtype workload_dtype(const Settings *settings, const Backend *backend);

// Close the job even if this fails.
bool job_open(Job *job, const Workload *workload, Engine *engine, const Settings *settings, FILE *log,
              Error *error);
void job_close(Job *job);
// From now on the job runs its model's optimized graph, and replays its step.
void job_compile(Job *job);
// Goes through a step and the finish, but leaves no mark: libraries start up and make their plans.
void job_rehearse(Job *job);
// The result is a temporary of the caller.
Tensor *job_step(Job *job);
// The same, for a caller that does not want the result.
void job_advance(Job *job);

// For workloads.

// The model's forward pass, or its graph's.
Tensor *job_call_model(const TraceprofSite *site, Job *job, Tensor *x);
#define run_model(job, x) job_call_model(TRACEPROF_HERE, job, x)
// Ends a line of the log with a step's loss or, if it has none, the shape of its output.
void job_log_result(const Job *job, Tensor *result);
