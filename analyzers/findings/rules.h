// What the rules behind the findings share.
#pragma once

#include "analyzers/findings/platform.h"
#include "analyzers/replay/forecast.h"
#include "model/diagnosis.h"
#include "model/results.h"

typedef struct {
  const Diagnosis *diagnosis;
  const Summary *summary;
  const Forecast *forecast;
  const Table *path_by_rank;
  int64_t step_count; // over all traces
  Table culprits;     // those of all traces, summed by fix, name and place; the most time first
  Platform platform;
} Evidence;

// Figures are for a mean step.
typedef struct {
  Fix fix;
  int64_t gain, bytes; // or BLANK
  Buffer title, evidence, advice;
} Finding;

void finding_free(Finding *finding);

// A rule is asked only if its fix gains enough. It returns whether it has found something.
typedef bool Rule(const Evidence *evidence, Finding *finding);
Rule find_slow_loader, find_compilation, find_first_launches, find_allocator_calls, find_host_stalls,
    find_idle_gpu, find_syncs, find_pageable_copies;
Rule find_tiny_kernels, find_fp32_products, find_unfused_attention, find_held_queue, find_backlog,
    find_low_mfu;
Rule find_straggler, find_exposed_communication;
Rule find_growing_memory, find_out_of_memory;

Table sum_culprits(const Summary *summary);
// The sums of all that the fix changes, or NULL if that is nothing.
const Cell *culprit_totals(const Evidence *evidence, Fix fix);
// The one with the `place`th most time, from 0; or NULL.
const Cell *culprit_at(const Evidence *evidence, Fix fix, size_t place);
// The time on the critical path with this bound.
int64_t path_time(const Evidence *evidence, Bound bound);

static inline double percent(int64_t part, int64_t whole) {
  return (double)or_zero(percent_of(part, whole)) / 100;
}

static inline double per_step(const Evidence *evidence, Cell total) {
  return (double)total.number / (double)evidence->step_count;
}

static inline double idle_percent(const Evidence *evidence) {
  return percent(diagnosis_step_mean(evidence->diagnosis, STEP_IDLE), evidence->forecast->before);
}

// Whether it happens in more than one step of a trace.
static inline bool recurs(const Evidence *evidence, const Cell *culprit) {
  return culprit[CULPRIT_STEPS].number > (int64_t)evidence->summary->traces.count;
}

// Kernels and copies, in a step.
double device_work_count(const Evidence *evidence);

// Takes the members of Wordings, and gives the one that suits the trace.
#define SUITED(evidence, ...) wording_for(&(evidence)->platform, (Wordings){__VA_ARGS__})

// Appends a sentence, in which %T stands for nanoseconds, %B for bytes, %C for a count and %P for a
// percentage (all doubles), %N for a name that may need shortening, %S for text, %I for an int64_t, and %W
// for a culprit's record: its name and where it is.
void add_words(Buffer *out, const char *words, ...);
// "a step" or "in all", after a figure.
const char *each_step(const Evidence *evidence);
// Appends the culprits that matter, such as "aten::item in train.py(12): step (4.0 us) and aten::copy_ (2.0
// us)".
void list_culprits(Buffer *out, const Evidence *evidence, Fix fix);
// The same as a clause, such as ", most of all in ...".
void list_culprits_after(Buffer *out, const Evidence *evidence, Fix fix, const char *preposition);
