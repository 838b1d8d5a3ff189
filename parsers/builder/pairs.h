#pragma once

#include "parsers/builder/builder.h"

// Gives each span that was only begun its duration. One that never ends gets the role ROLE_IGNORED.
void pair_marks(TraceBuilder *builder);
