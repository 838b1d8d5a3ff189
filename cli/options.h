// The command line, parsed.
#pragma once

#include "cli/option_table.h"
#include "pipeline/request.h"

typedef enum {
  FORMAT_CSV,
  FORMAT_TSV,
  FORMAT_TABLE,
  FORMAT_MARKDOWN,
  FORMAT_JSON,
  FORMAT_TORCH_TABLE,
  FORMAT_TORCH_CSV,
  FORMAT_FOLDED,
  FORMAT_DOT,
  FORMAT_SVG,
  FORMAT_JUNIT,
  FORMAT_HTML,
  FORMAT_JSON_GZIP,
  FORMAT_SUMMARY,
  FORMAT_COUNT
} Format;

#define FORMAT_BIT(format) (1U << (format))
enum { TABLE_FORMATS = FORMAT_BIT(FORMAT_JSON + 1) - 1 };

extern const char *const FORMAT_NAMES[FORMAT_COUNT];

// Options come in groups, and each command takes some of the groups.
typedef enum {
  TAKES_BASICS = 1 << 0,
  TAKES_FORMAT = 1 << 1,
  TAKES_ROWS = 1 << 2,
  TAKES_BY = 1 << 3,
  TAKES_METRIC = 1 << 4,
  TAKES_STEPS = 1 << 5,
  TAKES_WITHIN = 1 << 6,
  TAKES_PER_STEP = 1 << 7,
  TAKES_DEPTH = 1 << 8,
  TAKES_TIMELINE = 1 << 9,
  TAKES_PEAKS = 1 << 10,
  TAKES_WHOLE = 1 << 11,
  TAKES_GATE = 1 << 12,
  TAKES_BASELINE = 1 << 13,
  TAKES_KEYS = 1 << 14, // its --by takes dimensions
  TAKES_SCALE = 1 << 15,
  TAKES_THRESHOLD = 1 << 16,
  TAKES_COLUMNS = 1 << 17, // without the other options for rows
} OptionGroup;

// Strings point into argv.
typedef struct {
  const struct Command *command;
  Request request;
  const char *steps, *step_types; // as typed
  bool wants_help, wants_version, quiet, allows_incomplete, names_command;

  const char *format_name, *delimiter;
  Format format;
  bool decimal_comma, byte_order_mark;
} Options;

extern const OptionInfo OPTIONS[];
extern const size_t OPTION_COUNT;

// Free the options even if this fails.
bool options_parse(Options *options, int argc, char **argv, Error *error);
void options_free(Options *options);
