#include "tests/support/shell.h"
#include "workloads/engine/cpu/team.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 4, LONGEST = 9 };

typedef struct {
  int visits[LONGEST];
  atomic_int running[THREADS], clashes;
} Counts;

static void visit(const void *context, Share share) {
  Counts *counts = (Counts *)context;
  counts->clashes += counts->running[share.number]++;
  for (int64_t i = share.begin; i < share.end; i++)
    counts->visits[i]++;
  if (share.number == 0 && counts->visits[0] % 100 == 0)
    usleep(500); // long enough for helpers to fall asleep
  counts->running[share.number]--;
}

static void expect_each_index_once(void) {
  enum { ROUNDS = 1000 };
  Team *team = team_new(THREADS);
  for (int count = 1; count <= LONGEST; count += 2) {
    Counts counts = {0};
    for (int round = 0; round < ROUNDS; round++)
      team_run(team, 1 + round % THREADS, count, visit, &counts);
    for (int i = 0; i < LONGEST; i++)
      cr_expect_eq(counts.visits[i], i < count ? ROUNDS : 0);
    cr_expect_eq(counts.clashes, 0);
  }
  team_free(team);
}

Test(threaded_team, does_each_part_once) {
  expect_each_index_once();
}

#if !IS_SANITIZED // a sanitizer needs the address space
Test(team, does_the_parts_of_helpers_that_could_not_start) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  setrlimit(RLIMIT_AS, &(struct rlimit){1 << 20, limit.rlim_max}); // no room for a stack
  expect_each_index_once();
  setrlimit(RLIMIT_AS, &limit);
}
#endif
