#include "cli/help.h"

static void add_indented(Buffer *out, const char *lines) {
  for (Slice rest = slice_of(lines), line; slice_split(&rest, '\n', &line) && slice_length(line) > 0;)
    buffer_printf(out, "  %.*s\n", (int)slice_length(line), line.begin);
}

void add_format_names(Buffer *out, const Command *command, const char *separator) {
  const char *before = "";
  for (Format format = 0; format < FORMAT_COUNT; format++) {
    if (command->formats & FORMAT_BIT(format)) {
      buffer_printf(out, "%s%s", before, FORMAT_NAMES[format]);
      before = separator;
    }
  }
}

void add_key_help(Buffer *out, const Command *command) {
  if (!(command->option_groups & TAKES_KEYS))
    return;
  buffer_add(out, "Keys for --by: ");
  add_dimension_words(out);
  buffer_add(out, ".\n");
}

static void add_options(Buffer *out, const Command *command) {
  for (const OptionInfo *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    if (!(command->option_groups & option->group))
      continue;
    add_option_usage(out, option);
    if (strcmp(option->name, "format") == 0)
      add_format_names(out, command, ", ");
    else
      buffer_add(out, option->help);
    buffer_add(out, "\n");
  }
}

static void add_family(Buffer *out, const CommandFamily *family) {
  buffer_printf(out, "\n%s:\n", family->title);
  for (const Command *command = family->commands; command->name; command++)
    buffer_printf(out, "  %-10s%s%s\n", command->name, command->summary,
                  command == DEFAULT_COMMAND ? " (the default)" : "");
}

void add_help(Buffer *out, const Command *command, bool lists_commands) {
  if (lists_commands) {
    buffer_add(out, "tracecsv " HELP_SUMMARY ".\n\nUsage: " HELP_USAGE "\n\n" HELP_INPUTS
                    "Each command has its own --help.\n");
    for (size_t i = 0; i < COMMAND_FAMILY_COUNT; i++)
      add_family(out, &COMMAND_FAMILIES[i]);
  } else {
    buffer_printf(out, "tracecsv %s: %s.\n\nUsage: tracecsv %s [OPTION...] %s\n", command->name,
                  command->summary, command->name, command->operands);
  }
  buffer_add(out, "\nExamples:\n");
  add_indented(out, command->examples);
  buffer_printf(out, "\n%s", command->details);
  add_key_help(out, command);
  buffer_add(out, "\nOptions:\n");
  add_options(out, command);
  buffer_add(out, "\nExit codes: " HELP_EXIT_CODES "\n");
}
