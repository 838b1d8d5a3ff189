// How long each part of a matched collective waited, and for which.
#pragma once

#include "analyzers/ranks/parts.h"

// Sets `transfer`, `wait` and `caused_wait`, and takes a part that is alone in its set out of it.
void collectives_find_waits(Collectives *collectives);
