// Writes tracecsv's man page and completions from its tables of commands and options.
#include "cli/help.h"
#include "packaging/manual.h"

static ManualCommand describe(const Command *command, Pool *texts) {
  ManualCommand entry = {.name = command->name,
                         .operands = command->operands,
                         .summary = command->summary,
                         .examples = command->examples};
  Buffer formats = {0}, details = {0};
  buffer_add(&details, command->details);
  add_key_help(&details, command);
  entry.details = pool_keep(texts, buffer_text(&details));
  vec_free(&details);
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
  for (size_t i = 0; i < COMMAND_FAMILY_COUNT; i++)
    for (const Command *command = COMMAND_FAMILIES[i].commands; command->name; command++)
      vec_push(&manual.commands, describe(command, &texts));
  int code = manual_publish(&manual);
  pool_free(&texts);
  return code;
}
