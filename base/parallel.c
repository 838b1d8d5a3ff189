#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { STACK_BYTES = 1 << 20 };

typedef struct {
  void (*task)(void *context, size_t index);
  void *context;
  size_t count;
  atomic_size_t next;
} Job;

unsigned processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static void *run_tasks(void *argument) {
  Job *job = argument;
  for (size_t index; (index = atomic_fetch_add(&job->next, 1)) < job->count;)
    job->task(job->context, index);
  return NULL;
}

void parallel_for(unsigned threads, size_t count, void (*task)(void *context, size_t index), void *context) {
  Job job = {.task = task, .context = context, .count = count};
  pthread_t helpers[MAX_THREADS];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  size_t started = 0;
  while (started + 1 < threads && started + 1 < count && started < MAX_THREADS &&
         pthread_create(&helpers[started], &attributes, run_tasks, &job) == 0)
    started++;
  pthread_attr_destroy(&attributes);
  run_tasks(&job);
  while (started > 0)
    pthread_join(helpers[--started], NULL);
}
