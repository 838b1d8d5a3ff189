#include "cli/help.h"
#include "cli/messages.h"
#include "cli/process.h"
#include "parsers/input/inflater.h"
#include "parsers/trace/matchers.h"

#include <stdio.h>
#include <unistd.h>

static ExitCode run(const Options *options, Error *error) {
  bool lacks_input = options->operands.count == 0 && isatty(STDIN_FILENO);
  if (!options->wants_version && !options->wants_help && !lacks_input)
    return options->command->run(options, error);
  Buffer text = {0};
  if (options->wants_version)
    buffer_printf(&text, "tracecsv %s (%s scanner, gzip by %s)\n", TRACECSV_VERSION,
                  matcher_named(getenv("TRACECSV_VECTOR")).name, INFLATER_NAME);
  else
    add_help(&text, options->command, !options->names_command);
  fputs(buffer_text(&text), stdout);
  vec_free(&text);
  // A gate that was given nothing must not pass.
  if (options->wants_version || options->wants_help || !options->names_command)
    return EXIT_DONE;
  error_set(error, "no input was named");
  return EXIT_ERROR;
}

int main(int argc, char **argv) {
  process_set_up();
  Options options;
  Error error;
  ExitCode code = options_parse(&options, argc, argv, &error) ? run(&options, &error) : EXIT_ERROR;
  if (code == EXIT_ERROR)
    say("error", error.message);
  options_free(&options);
  return (int)code;
}
