#include "cli/process.h"

#include "base/memory.h"
#include "base/scratch.h"
#include "base/system.h"
#include "cli/exit_code.h"
#include "model/limits.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static void on_exhaustion(void) {
  static atomic_flag is_reported = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&is_reported))
    pause();
  scratch_abandon();
  fprintf(stderr,
          "%s: error: out of memory; raise the limit, use --threads 1, or give it less to do at once\n",
          program_invocation_short_name);
  _exit(EXIT_ERROR);
}

static void on_signal(int number) {
  scratch_abandon();
  raise(number);
}

static void *allocate_for_jansson(size_t size) {
  return memory_resize(NULL, size, 1);
}

void process_set_up(void) {
  memory_on_exhaustion(on_exhaustion);
  json_set_alloc_funcs(allocate_for_jansson, free);
  system_tune_allocator();
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  const int ENDINGS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGABRT};
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
    struct sigaction earlier;
    if (sigaction(ENDINGS[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
      sigaction(ENDINGS[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND},
                NULL);
  }
}
