#include "cli/help.h"
#include "cli/messages.h"
#include "cli/process.h"
#include "cli/run.h"

#include <stdio.h>
#include <unistd.h>

static ExitCode run(const Options *options, Error *error) {
  bool lacks_input =
      options->request.inputs.count == 0 && !options->request.after_command && isatty(STDIN_FILENO);
  if (!options->wants_version && !options->wants_help && !lacks_input)
    return run_command(options, error);
  Buffer text = {0};
  if (options->wants_version) {
    buffer_add(&text, "tracecsv " TRACECSV_VERSION " (");
    pipeline_describe(&text);
    buffer_add(&text, ")\n");
  } else {
    add_help(&text, options->command, !options->names_command);
  }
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
