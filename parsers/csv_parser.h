// libcsv, set up for untrusted input.
#pragma once

#include <csv.h>
#include <stdbool.h>

// `trims` drops the spaces around an unquoted cell. End the parser with csv_fini and csv_free.
void csv_parser_start(struct csv_parser *parser, char delimiter, bool trims);
