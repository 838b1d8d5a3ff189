#include "workloads/engine/cpu/team.h"

#include "base/memory.h"
#include "base/number.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Waking a thread takes as long as a small op, so one that waits stays awake over the gaps within a step.
enum { AWAKE_NANOSECONDS = 200000, STACK_BYTES = 1 << 20, CACHE_LINE = 64 };

enum { FREE, OFFERED, WORKING, DISMISSED };

typedef struct {
  atomic_uint state, sleepers;
  Task *task;
  const void *context;
  Share share;
  pthread_t thread;
  char gap[CACHE_LINE]; // keeps helpers from writing to one another's cache line
} Helper;

struct Team {
  int started;
  Helper helpers[];
};

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

// A helper yields, so where others want its core it is simply absent. The caller must not: it would get its
// own core back only after a whole time slice.
static void wait_while(Helper *helper, unsigned state, bool yields) {
  while (helper->state == state) {
    for (int64_t end = now() + AWAKE_NANOSECONDS; now() < end;) {
      if (helper->state != state)
        return;
      if (yields)
        sched_yield();
    }
    helper->sleepers++;
    syscall(SYS_futex, &helper->state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
    helper->sleepers--;
  }
}

static void announce(Helper *helper, unsigned state) {
  helper->state = state;
  if (helper->sleepers > 0)
    syscall(SYS_futex, &helper->state, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static bool take_offer(Helper *helper, unsigned next_state) {
  return atomic_compare_exchange_strong(&helper->state, &(unsigned){OFFERED}, next_state);
}

static void *help(void *argument) {
  Helper *helper = argument;
  while (helper->state != DISMISSED) {
    wait_while(helper, FREE, true);
    if (take_offer(helper, WORKING)) {
      helper->task(helper->context, helper->share);
      announce(helper, FREE);
    }
  }
  return NULL;
}

Team *team_new(int threads) {
  Team *team = memory_zeroed(1, sizeof *team + (size_t)(threads - 1) * sizeof(Helper));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  for (Helper *helper = team->helpers;
       team->started < threads - 1 && pthread_create(&helper->thread, &attributes, help, helper) == 0;
       helper++)
    team->started++;
  pthread_attr_destroy(&attributes);
  return team;
}

void team_free(Team *team) {
  for (int i = 0; i < team->started; i++)
    announce(&team->helpers[i], DISMISSED);
  for (int i = 0; i < team->started; i++)
    pthread_join(team->helpers[i].thread, NULL);
  free(team);
}

void team_run(Team *team, int parts, int64_t count, Task *task, const void *context) {
  parts = (int)max_i64(min_i64(parts, count), 1);
  Helper *end = team->helpers + parts - 1;
  for (int part = 1; part < parts; part++) {
    Helper *helper = &team->helpers[part - 1];
    helper->task = task;
    helper->context = context;
    helper->share = (Share){count * part / parts, count * (part + 1) / parts, part};
    announce(helper, OFFERED);
  }
  task(context, (Share){0, count / parts, 0});
  for (Helper *helper = team->helpers; helper < end; helper++)
    if (take_offer(helper, FREE))
      task(context, helper->share);
  for (Helper *helper = team->helpers; helper < end; helper++)
    wait_while(helper, WORKING, false);
}
