#include "cli/run.h"

#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/progress_bar.h"

static bool ask(const Options *options, Result *result, Error *error) {
  ProgressBar bar;
  progress_bar_start(&bar, options->quiet);
  Request request = options->request;
  request.progress = &bar.progress;
  bool succeeded = pipeline_answer(options->command->answer, &request, result, error);
  progress_bar_stop(&bar);
  return succeeded;
}

static bool write_result(Output *output, Result *result, const Options *options) {
  output->delimiter = *options->delimiter;
  output->decimal_comma = options->decimal_comma;
  output->byte_order_mark = options->byte_order_mark;
  return options->command->write(output, result, options);
}

static void say_remarks(Result *result, const Options *options, bool says_notes) {
  for (uint32_t i = 0; i < pool_count(&result->warnings); i++)
    say("warning", pool_text(&result->warnings, i));
  char *output = (char *)buffer_text(&result->command_output);
  while (output && *output)
    say("output", strsep(&output, "\n"));
  if (!says_notes)
    return;
  for (char *rest = (char *)buffer_text(&result->counts), *line; *(line = strsep(&rest, "\n")) && rest;)
    say(NULL, line);
  say_notes(&result->notes);
  if (options->format == FORMAT_HTML)
    say(NULL, result->diagnosis.findings.headline.items);
}

static ExitCode exit_code_of(Outcome outcome, const Options *options) {
  static const ExitCode CODES[] = {[OUTCOME_DONE] = EXIT_DONE,
                                   [OUTCOME_INCOMPLETE] = EXIT_INCOMPLETE,
                                   [OUTCOME_SUSPECT] = EXIT_SUSPECT,
                                   [OUTCOME_REGRESSED] = EXIT_REGRESSED};
  return outcome == OUTCOME_INCOMPLETE && options->allows_incomplete ? EXIT_DONE : CODES[outcome];
}

ExitCode run_command(const Options *options, Error *error) {
  const char *path = options->request.output_path;
  Result result = {0};
  Destination destination;
  bool succeeded = destination_check(path, error) && ask(options, &result, error) &&
                   destination_open(&destination, path, error);
  bool has_notes = succeeded && write_result(&destination.output, &result, options);
  succeeded = succeeded && destination_close(&destination, error);
  say_remarks(&result, options, succeeded && !has_notes && !options->quiet);
  // A job's log gets the verdict, wherever the report went.
  if (succeeded && result.report.verdict)
    say(result.report.verdict, strchr(result.report.headline.items, ' ') + 1);
  ExitCode code = succeeded ? exit_code_of(result.outcome, options) : EXIT_ERROR;
  result_free(&result);
  return code;
}
