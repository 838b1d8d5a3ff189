// The commands that make small files out of large traces.
#include "cli/commands.h"

const Command SHARE_COMMANDS[] = {
    {0},
};
