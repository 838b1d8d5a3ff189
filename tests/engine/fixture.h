// Engines for tests, and ways to compare tensors.
#pragma once

#include "tests/support/shell.h"
#include "workloads/engine/autograd.h"
#include "workloads/workload.h"

// On the device that $TRACEBENCH_TEST_DEVICE names: cpu, the default, or cuda.
Engine *test_engine(void);
// With the plainest kernels, on one thread.
Engine *reference_engine(void);

// Errors count relative to the largest expected value.
void expect_close(Tensor *actual, Tensor *expected, double tolerance, const char *what);

// A job with an engine of its own. `settings` is key=value words.
Job *open_test_job(const Workload *workload, const char *settings);
void close_test_job(Job *job);
