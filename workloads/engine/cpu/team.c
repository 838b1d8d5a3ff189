#include "workloads/engine/cpu/team.h"

#include "base/memory.h"
#include "base/number.h"
#include "workloads/engine/profiler/clock.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20, CACHE_LINE = 64 };

// In nanoseconds.
enum {
  AWAKE_TIME = 200000, // waking takes as long as a small op, so a thread stays awake over the gaps in a step
  YIELD_INTERVAL = 50000,  // a helper that yielded after every op would be late for the next
  DISPLACED_TIME = 500000, // a yield that takes this long has let another process run
  REST_TIME = 30000000     // how long a helper leaves a core that another process wants
};

enum { FREE, OFFERED, WORKING, DISMISSED };

typedef struct {
  atomic_uint state, sleepers;
  sem_t dismissal; // ends a rest
  int64_t last_yield, last_displaced;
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

// Gives the core to whoever wants it. If that keeps happening the helper rests, as the scheduler would else
// count it as load, and make the caller share a core too.
static void give_way(Helper *helper) {
  int64_t before = steady_nanoseconds();
  if (before - helper->last_yield < YIELD_INTERVAL)
    return;
  sched_yield();
  int64_t after = steady_nanoseconds(), end = after + REST_TIME;
  helper->last_yield = after;
  if (after - before < DISPLACED_TIME)
    return;
  if (before - helper->last_displaced < REST_TIME)
    sem_clockwait(&helper->dismissal, CLOCK_MONOTONIC,
                  &(struct timespec){end / 1000000000, end % 1000000000});
  helper->last_displaced = steady_nanoseconds();
}

// The caller must not give way: it would get its core back only after a whole time slice.
static void wait_while(Helper *helper, unsigned state, bool gives_way) {
  while (helper->state == state) {
    for (int64_t end = steady_nanoseconds() + AWAKE_TIME; steady_nanoseconds() < end;) {
      if (helper->state != state)
        return;
      if (gives_way)
        give_way(helper);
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
       team->started < threads - 1 && sem_init(&helper->dismissal, 0, 0) == 0 &&
       pthread_create(&helper->thread, &attributes, help, helper) == 0;
       helper++)
    team->started++;
  pthread_attr_destroy(&attributes);
  return team;
}

void team_free(Team *team) {
  for (int i = 0; i < team->started; i++) {
    announce(&team->helpers[i], DISMISSED);
    sem_post(&team->helpers[i].dismissal);
  }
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
