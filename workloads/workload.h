// The workloads that there are.
#pragma once

#include "workloads/job.h"

extern const Workload SIMPLENET, LENET, TRANSFORMER;
extern const Workload *const WORKLOADS[];
extern const size_t WORKLOAD_COUNT;

// NULL if there is none.
const Workload *workload_named(const char *name);
