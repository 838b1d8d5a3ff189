// Writes tracecsv's man page and completions from its tables of commands and options.
#include "cli/help.h"
#include "packaging/manual.h"

static ManualCommand describe(const Command *command, Pool *texts) {
  ManualCommand entry = {.name = command->name,
                         .operands = command->operands,
                         .summary = command->summary,
                         .details = command->details,
                         .examples = command->examples};
  Buffer formats = {0};
  add_format_names(&formats, command, " ");
  for (const OptionInfo *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    const char *choices =
        strcmp(option->name, "format") == 0 ? pool_keep(texts, buffer_text(&formats)) : NULL;
    if (command->option_groups & option->group)
      vec_push(&entry.options,
               (ManualOption){option->name, option->value_name, option->letter, option->help, choices});
  }
  vec_free(&formats);
  return entry;
}

int main(void) {
  Manual manual = {.name = "tracecsv",
                   .summary = HELP_SUMMARY,
                   .usage = HELP_USAGE,
                   .description = HELP_INPUTS "The first command is the default.",
                   .exit_codes = HELP_EXIT_CODES};
  Pool texts = {0};
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    vec_push(&manual.commands, describe(&COMMANDS[i], &texts));
  int code = manual_publish(&manual);
  pool_free(&texts);
  return code;
}
