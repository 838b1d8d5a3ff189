#include "workloads/workload.h"

const Workload *const WORKLOADS[] = {&SIMPLENET, &TRANSFORMER, &LENET};
const size_t WORKLOAD_COUNT = COUNT_OF(WORKLOADS);

const Workload *workload_named(const char *name) {
  for (size_t i = 0; i < WORKLOAD_COUNT; i++)
    if (strcasecmp(name, WORKLOADS[i]->name) == 0)
      return WORKLOADS[i];
  return NULL;
}
