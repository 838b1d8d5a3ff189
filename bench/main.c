#include "bench/bench_options.h"
#include "cli/exit_code.h"
#include "cli/messages.h"
#include "cli/process.h"

#include <errno.h>
#include <unistd.h>

static void on_engine_failure(const char *message) {
  fflush(stdout);
  say("error", message);
  _exit(EXIT_ERROR);
}

static bool run(const BenchOptions *options, Error *error) {
  if (options->wants_version) {
    puts("tracebench " TRACECSV_VERSION);
  } else if (options->wants_help || !options->command) {
    Buffer help = {0};
    add_bench_help(&help, options->command);
    fputs(buffer_text(&help), stdout);
    vec_free(&help);
  } else if (!options->command->run(options, error)) {
    return false;
  }
  return fflush(stdout) == 0 || errno == EPIPE ||
         fail(error, "standard output: cannot write: %s", strerror(errno));
}

int main(int argc, char **argv) {
  process_set_up();
  engine_on_failure(on_engine_failure);
  BenchOptions options;
  Error error;
  bool succeeded = bench_options_parse(&options, argc, argv, &error) && run(&options, &error);
  if (!succeeded)
    say("error", error.message);
  bench_options_free(&options);
  return succeeded ? EXIT_DONE : EXIT_ERROR;
}
