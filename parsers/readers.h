// Reads an input with the reader that its first bytes call for.
#pragma once

#include "parsers/input_list.h"
#include "parsers/recipient.h"

// The input must be open.
bool input_read(Input *input, const Recipient *recipient, Error *error);
// Appends what does the work on this machine, such as "avx2 scanner, gzip by ISA-L".
void readers_describe(Buffer *out);
