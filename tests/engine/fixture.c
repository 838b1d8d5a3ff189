#include "tests/engine/fixture.h"

#include <math.h>

enum { SEED = 7 };

static void *(*allocate_unset)(Backend *self, size_t bytes);

// Nothing may depend on what new memory holds. oneDNN, for one, does not promise to ignore it at beta = 0.
static void *allocate_nans(Backend *self, size_t bytes) {
  void *data = allocate_unset(self, bytes);
  return data ? memset(data, 0xFF, bytes) : NULL;
}

static Backend *open_cpu(unsigned threads) {
  Backend *backend = cpu_backend_open(threads);
  allocate_unset = backend->allocate;
  backend->allocate = allocate_nans;
  return backend;
}

Engine *test_engine(void) {
  Error error;
  bool is_on_gpu = compare_text(getenv("TRACEBENCH_TEST_DEVICE"), "cuda") == 0;
  Backend *backend = is_on_gpu ? cuda_backend_open(&error) : open_cpu(3);
  cr_assert_not_null(backend, "%s", error.message);
  return engine_new(backend, SEED);
}

Engine *reference_engine(void) {
  setenv("TRACEBENCH_VECTOR", "portable", 1);
  Engine *engine = engine_new(open_cpu(1), SEED);
  unsetenv("TRACEBENCH_VECTOR");
  return engine;
}

void expect_close(Tensor *actual, Tensor *expected, double tolerance, const char *what) {
  cr_assert(actual && expected, "%s is missing", what);
  cr_assert(shapes_equal(actual->shape, expected->shape), "%s: the shape is %s, not %s", what,
            shape_text(actual->shape), shape_text(expected->shape));
  float *found = tensor_floats(actual), *wanted = tensor_floats(expected);
  double worst = 0, largest = 0;
  for (int64_t i = 0; i < element_count(expected); i++) {
    double miss = fabsf(found[i] - wanted[i]);
    worst = isnan(miss) ? INFINITY : fmax(worst, miss);
    largest = fmax(largest, fabsf(wanted[i]));
  }
  cr_expect_leq(worst, tolerance * largest, "%s is off by %g of %g", what, worst, largest);
  free(found);
  free(wanted);
}

typedef struct {
  Job job;
  Settings settings;
} TestJob;

Job *open_test_job(const Workload *workload, const char *settings) {
  TestJob *self = NEW_ARRAY(TestJob, 1);
  Error error;
  self->settings = workload_settings(workload, false);
  settings_add_defaults(&self->settings, settings);
  cr_assert(job_open(&self->job, workload, test_engine(), &self->settings, NULL, &error), "%s",
            error.message);
  return &self->job;
}

void close_test_job(Job *job) {
  job_close(job);
  engine_free(job->engine);
  settings_free(&((TestJob *)job)->settings);
  free(job);
}
