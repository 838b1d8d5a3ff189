// Matches the collectives of a job across its ranks, and works out who waited for whom.
#pragma once

#include "analyzers/ranks/parts.h"
#include "base/notes.h"

// The summary needs RECORDS_OF_COLLECTIVES. Free the result with collectives_free.
void collectives_match(Collectives *collectives, const Summary *summary, Notes *notes);
