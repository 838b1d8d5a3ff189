#include "bench/runs.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COULD_NOT_START = 127 };

bool runs_check(const BenchOptions *options, Error *error) {
  if (options->runs == 1)
    return true;
  if (options->save_folder || options->onnx_path)
    return fail(error, "--save and --onnx take the weights of one run; leave out --runs");
  // Each run reads the file anew, and a pipe is empty by then.
  struct stat status;
  return !options->config ||
         (strcmp(options->config, "-") != 0 && stat(options->config, &status) == 0 &&
          S_ISREG(status.st_mode)) ||
         fail(error, "with --runs, --config must name a file, not a pipe");
}

// A run that outlived this process would keep the cores busy, and spoil the next measurement.
static pid_t start_child(char **arguments) {
  pid_t parent = getpid(), child = fork();
  if (child != 0)
    return child;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
    execv("/proc/self/exe", arguments);
  _exit(COULD_NOT_START);
}

static bool run_child(char **arguments, Processes *processes, Error *error) {
  pid_t child = start_child(arguments);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    return fail(error, "cannot start a run: %s", strerror(errno));
  vec_push(processes, child);
  if (WIFSIGNALED(status))
    return fail(error, "a run was ended by a signal: %s", strsignal(WTERMSIG(status)));
  return status == 0 ||
         fail(error, WEXITSTATUS(status) == COULD_NOT_START ? "cannot start a run" : "a run failed");
}

// A later option wins, so a child gets the same arguments and a few more.
bool runs_perform(const BenchOptions *options, const Backend *backend, Processes *processes, Error *error) {
  Vec(char *) arguments = {0};
  int taken = 0;
  for (; taken < options->argc && strcmp(options->argv[taken], "--") != 0; taken++)
    vec_push(&arguments, options->argv[taken]);
  vec_push(&arguments, "--runs=1");
  vec_push(&arguments, "--quiet");
  vec_push(&arguments, backend->device >= 0 ? "--device=cuda" : "--device=cpu");
  for (; taken < options->argc; taken++)
    vec_push(&arguments, options->argv[taken]);
  vec_push(&arguments, NULL);
  bool succeeded =
      setenv(ONE_OF_RUNS, "1", true) == 0 || fail(error, "cannot start a run: %s", strerror(errno));
  for (size_t run = 1; run <= options->runs && succeeded; run++) {
    if (!options->quiet)
      printf("run %zu of %zu\n", run, options->runs);
    fflush(stdout);
    succeeded = run_child(arguments.items, processes, error);
  }
  vec_free(&arguments);
  return succeeded;
}
