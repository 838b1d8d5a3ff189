#include "cli/commands.h"

const CommandFamily COMMAND_FAMILIES[COMMAND_FAMILY_COUNT] = {
    {"Where time and memory go", TABLE_COMMANDS},
    {"Why, and what a fix would gain", ADVICE_COMMANDS},
    {"What changed", COMPARE_COMMANDS},
    {"Small files from large traces", SHARE_COMMANDS},
};

const Command *command_named(const char *name) {
  for (size_t i = 0; i < COMMAND_FAMILY_COUNT; i++)
    for (const Command *command = COMMAND_FAMILIES[i].commands; command->name; command++)
      if (strcmp(name, command->name) == 0)
        return command;
  return NULL;
}

void add_command_names(Buffer *out) {
  for (size_t i = 0; i < COMMAND_FAMILY_COUNT; i++)
    for (const Command *command = COMMAND_FAMILIES[i].commands; command->name; command++)
      buffer_printf(out, "%s%s", command == DEFAULT_COMMAND ? "" : ", ", command->name);
}
