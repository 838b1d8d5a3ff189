#include "base/parallel.h"

#include "base/number.h"
#include "base/system.h"
#include "base/text.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { STACK_BYTES = 1 << 20 };

typedef struct {
  void (*task)(void *context, size_t index);
  void *context;
  size_t count;
  atomic_size_t next;
} Job;

// The numbers at the start of a file. Those that are missing, or are "max", are 0.
static void read_numbers(const char *folder, const char *name, int64_t *numbers, size_t count) {
  Buffer path = {0};
  char line[64] = "", *next = line;
  FILE *file = fopen(buffer_set_path(&path, folder, name), "re");
  if (file && !fgets(line, sizeof line, file))
    *line = '\0';
  for (size_t i = 0; i < count; i++)
    numbers[i] = strtoll(next, &next, 10);
  if (file)
    fclose(file);
  vec_free(&path);
}

unsigned processors_in_quota(const char *mount, const char *group) {
  Buffer path = {0};
  buffer_printf(&path, "%s%s/", mount, group);
  char *folder = (char *)buffer_text(&path);
  int64_t least = UINT_MAX;
  for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
    *slash = '\0';
    int64_t share[2]; // microseconds of processor time, in each period of so many
    read_numbers(folder, "cpu.max", share, 2);
    if (share[0] <= 0) { // version 1
      read_numbers(folder, "cpu.cfs_quota_us", &share[0], 1);
      read_numbers(folder, "cpu.cfs_period_us", &share[1], 1);
    }
    if (share[0] > 0 && share[1] > 0)
      least = min_i64(least, (share[0] - 1) / share[1] + 1);
  }
  vec_free(&path);
  return (unsigned)least;
}

// Each line is "ID:CONTROLLERS:GROUP". Version 2 names no controllers.
static size_t processors_in_own_quota(void) {
  size_t least = UINT_MAX;
  FILE *file = fopen("/proc/self/cgroup", "re");
  for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (group && (!*controllers || strstr(controllers, "cpu,") || ends_with(controllers, "cpu")))
      least =
          min_size(least, processors_in_quota(*controllers ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup", group));
  }
  if (file)
    fclose(file);
  return least;
}

unsigned processor_count(void) {
  return (unsigned)min_size(system_processor_count(), processors_in_own_quota());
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
