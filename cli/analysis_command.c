#include "cli/analysis_command.h"

#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/present.h"

bool list_inputs(const Strings *operands, InputList *inputs, Error *error) {
  vec_each (path, operands)
    if (!input_list_add(inputs, *path, error))
      return false;
  return operands->count > 0 || input_list_add(inputs, "-", error);
}

ExitCode exit_code_for(const Reading *reading, const Options *options) {
  return oddities_first_loss(&reading->oddities) != ODDITY_COUNT && !options->allows_incomplete
             ? EXIT_INCOMPLETE
             : EXIT_DONE;
}

static bool take_trace(void *context, Timeline *timeline, Error *error) {
  AnalysisRun *run = context;
  run->inputs++;
  return analysis_add_trace(&run->analysis, timeline, error);
}

static bool write_result(AnalysisRun *run, void (*write)(Output *output, AnalysisRun *run), Error *error) {
  Destination destination;
  if (!destination_open(&destination, run->options, error))
    return false;
  if (write && !(FORMAT_BIT(run->options->format) & TABLE_FORMATS))
    write(&destination.output, run);
  else
    write_table(&destination.output, &run->analysis.table, run->options->format);
  return destination_close(&destination, error);
}

ExitCode run_analysis_with(const Options *options,
                           bool (*take_sheets)(void *run, Sheets *sheets, const char *file, Error *error),
                           void (*write)(Output *output, AnalysisRun *run), Error *error) {
  AnalysisRun run = {.options = options};
  Analysis *analysis = &run.analysis;
  Consumer consumer = {.command = options->command->name,
                       .timeline = options->timeline,
                       .needs_steps =
                           options->query.per_step || options->command->analyzer == &STEPS_ANALYZER,
                       .take_trace = take_trace,
                       .take_sheets = take_sheets,
                       .context = &run};
  InputList inputs = {0};
  Reading reading = {0};
  bool succeeded =
      analysis_start(analysis, options->command->analyzer, options->query, &consumer.needs, error) &&
      list_inputs(&options->operands, &inputs, error) && destination_check(options, &inputs, error) &&
      pipeline_run(&inputs, &consumer, (unsigned)options->threads, options->quiet, &reading, error) &&
      analysis_finish(analysis, error) && arrange_table(&analysis->table, options, &analysis->notes, error) &&
      write_result(&run, write, error);
  reading_report(&reading, options->quiet || !succeeded);
  if (succeeded && !options->quiet)
    say_notes(&analysis->notes);
  ExitCode code = succeeded ? exit_code_for(&reading, options) : EXIT_ERROR;
  reading_free(&reading);
  input_list_free(&inputs);
  analysis_free(analysis);
  table_free(&run.printed);
  return code;
}

ExitCode run_analysis(const Options *options, Error *error) {
  return run_analysis_with(options, NULL, NULL, error);
}
