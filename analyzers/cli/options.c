#include "analyzers/cli/options.h"

#include "analyzers/cli/commands.h"
#include "core/parallel.h"

#include <getopt.h>
#include <unistd.h>

const char *const FORMAT_NAMES[FORMAT_COUNT] = {"csv",  "tsv",         "table",     "markdown",
                                                "json", "torch-table", "torch-csv", "folded",
                                                "dot",  "svg",         "junit",     "html"};

#define AT(field) offsetof(Options, field)

const OptionInfo OPTIONS[] = {
    {"by", "KEY", 0, TAKES_BY, VALUE_LIST, AT(query.by), "what the rows stand for; see above"},
    {"metric", "NAME", 0, TAKES_METRIC, VALUE_TEXT, AT(query.metric), "the figure to use; see above"},
    {"depth", "N", 0, TAKES_DEPTH, VALUE_COUNT, AT(query.depth),
     "count deeper frames for their ancestor at this depth"},
    {"timeline", NULL, 0, TAKES_TIMELINE, VALUE_FLAG, AT(query.as_timeline),
     "list allocated and reserved bytes over time"},
    {"peak-tflops", "N", 0, TAKES_PEAKS, VALUE_NUMBER, AT(query.peak_tflops),
     "the device's peak arithmetic, in TFLOP/s"},
    {"peak-gbps", "N", 0, TAKES_PEAKS, VALUE_NUMBER, AT(query.peak_gbps),
     "the device's peak bandwidth, in GB/s"},
    {"whole", NULL, 0, TAKES_WHOLE, VALUE_FLAG, AT(compares_wholes), "compare totals, not figures per step"},
    {"baseline", "FILE", 0, TAKES_BASELINE, VALUE_TEXT, AT(baseline_path),
     "compare with these traces, or with a baseline file"},
    {"threshold", "PCT", 0, TAKES_GATE | TAKES_BASELINE, VALUE_NUMBER, AT(threshold_pct),
     "the growth that counts as a regression (default 5)"},
    {"checks", "LIST", 0, TAKES_GATE, VALUE_LIST, AT(checks), "time, memory or both (the default)"},
    {"strict", NULL, 0, TAKES_GATE, VALUE_FLAG, AT(is_strict), "exit 4 on an inconclusive result too"},
    {"budget", "RULE", 0, TAKES_GATE, VALUE_TEXTS, AT(budgets),
     "a bound on each step, as 'syncs<=2' or 'aten::copy_.calls<=40'"},
    {"budgets", "FILE", 0, TAKES_GATE, VALUE_TEXTS, AT(budget_files), "a JSON file of budgets"},
    {"columns", "LIST", 0, TAKES_ROWS, VALUE_LIST, AT(query.columns),
     "the columns to show, the extra ones included, or 'all'"},
    {"sort", "COLUMN", 0, TAKES_ROWS, VALUE_LIST, AT(query.sort),
     "sort by a column; PyTorch's sort_by names work too"},
    {"top", "N", 0, TAKES_ROWS, VALUE_COUNT, AT(top), "show only the first N rows"},
    {"match", "REGEX", 0, TAKES_ROWS, VALUE_PATTERN, AT(match), "keep the rows whose name matches"},
    {"kind", "LIST", 0, TAKES_ROWS, VALUE_LIST, AT(kinds),
     "keep the rows of these kinds, such as op or kernel"},
    {"within", "NAME", 0, TAKES_WITHIN, VALUE_TEXT, AT(timeline.within),
     "count only what is inside this annotation or module"},
    {"steps", "A-B", 0, TAKES_STEPS, VALUE_TEXT, AT(steps), "count only these steps: 3-7, 3- or 3"},
    {"step-name", "REGEX", 0, TAKES_STEPS, VALUE_PATTERN, AT(timeline.step_pattern),
     "the spans that are steps, in place of ProfilerStep"},
    {"per-step", NULL, 0, TAKES_PER_STEP, VALUE_FLAG, AT(query.per_step), "divide by the number of steps"},
    {"output", "FILE", 'o', TAKES_BASICS, VALUE_TEXT, AT(output_path),
     "write to a file, in the format of its extension"},
    {"format", "NAME", 0, TAKES_FORMAT, VALUE_TEXT, AT(format_name), "the output's format"},
    {"delimiter", "C", 0, TAKES_FORMAT, VALUE_TEXT, AT(delimiter), "the character between CSV cells"},
    {"decimal-comma", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(decimal_comma),
     "write 1,5 for 1.5, and ';' between CSV cells"},
    {"bom", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(byte_order_mark),
     "start CSV with a byte order mark, so that Excel reads UTF-8"},
    {"allow-incomplete", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(allows_incomplete),
     "exit 0, not 3, if an input is cut short or lost events"},
    {"threads", "N", 0, TAKES_BASICS, VALUE_COUNT, AT(threads),
     "use at most N threads (default: one for each processor)"},
    {"quiet", NULL, 'q', TAKES_BASICS, VALUE_FLAG, AT(quiet),
     "show no progress bar and no notes; warnings still show"},
    {"help", NULL, 'h', TAKES_BASICS, VALUE_FLAG, AT(wants_help), "show this help"},
    {"version", NULL, 0, TAKES_BASICS, VALUE_FLAG, AT(wants_version), "show the version"},
};

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);

// A list that is given twice is joined. Each list is an allocation of its own.
static void extend_list(const char **list, const char *items) {
  Buffer joined = {0};
  buffer_printf(&joined, "%s%s%s", *list ? *list : "", *list ? "," : "", items);
  free((char *)*list);
  *list = buffer_text(&joined);
}

static bool set_option(Options *options, const OptionInfo *option, const char *value, Error *error) {
  void *field = (char *)options + option->offset;
  char *end = NULL;
  switch (option->type) {
  case VALUE_FLAG:
    *(bool *)field = true;
    return true;
  case VALUE_TEXT:
    *(const char **)field = value;
    return true;
  case VALUE_LIST:
    extend_list(field, value);
    return true;
  case VALUE_TEXTS:
    vec_push((Strings *)field, value);
    return true;
  case VALUE_COUNT:
    *(size_t *)field = is_digit(*value) ? strtoul(value, &end, 10) : 0;
    return (*(size_t *)field > 0 && end && !*end) ||
           fail(error, "--%s takes a whole number above 0, not '%s'", option->name, value);
  case VALUE_NUMBER:
    *(double *)field = strtod(value, &end);
    return (*(double *)field > 0 && isfinite(*(double *)field) && (!*end || strcmp(end, "%") == 0)) ||
           fail(error, "--%s takes a number above 0, such as 2.5, not '%s'", option->name, value);
  case VALUE_PATTERN:
    return pattern_compile(field, value, error);
  }
  return false;
}

static bool read_arguments(Options *options, int argc, char **argv, bool *is_given, Error *error) {
  enum { OPERAND = 1, FIRST_LONG = 256 };
  struct option long_options[COUNT_OF(OPTIONS) + 1] = {0};
  for (size_t i = 0; i < OPTION_COUNT; i++)
    long_options[i] =
        (struct option){OPTIONS[i].name, OPTIONS[i].value_name != NULL, NULL, FIRST_LONG + (int)i};
  optind = 0;
  for (int found; (found = getopt_long(argc, argv, "-:o:qh", long_options, NULL)) != -1;) {
    if (found == ':')
      return fail(error, "%s needs a value", argv[optind - 1]);
    if (found == '?')
      return optopt > 0 && optopt < FIRST_LONG
                 ? fail(error, "unknown option '-%c'; see tracecsv --help", optopt)
                 : fail(error, "unknown option '%s'; see tracecsv --help", argv[optind - 1]);
    if (found == OPERAND && !options->command && options->operands.count == 0 &&
        (options->command = command_named(optarg)))
      continue;
    if (found == OPERAND)
      vec_push(&options->operands, optarg);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
      bool is_found = found == FIRST_LONG + (int)i || found == OPTIONS[i].letter;
      if (is_found && !set_option(options, &OPTIONS[i], optarg, error))
        return false;
      is_given[i] |= is_found;
    }
  }
  for (; optind < argc; optind++)
    vec_push(&options->operands, argv[optind]);
  return true;
}

static bool parse_step_range(const char *text, TimelineOptions *timeline, Error *error) {
  Slice last = slice_of(text), first = {0};
  slice_split(&last, '-', &first);
  last = last.begin ? last : first;
  timeline->has_step_range = true;
  timeline->last_step = INT64_MAX;
  bool is_valid =
      (slice_length(first) == 0 || decimal_parse(first.begin, first.end, 0, &timeline->first_step)) &&
      (slice_length(last) == 0 || decimal_parse(last.begin, last.end, 0, &timeline->last_step));
  return (is_valid && timeline->first_step <= timeline->last_step && strpbrk(text, "0123456789")) ||
         fail(error, "--steps takes a range such as 3-7, 3- or 3, not '%s'", text);
}

static Format format_of_extension(const char *path) {
  static const char *const EXTENSIONS[FORMAT_COUNT] = {
      [FORMAT_CSV] = ".csv",     [FORMAT_TSV] = ".tsv",   [FORMAT_TABLE] = ".txt",
      [FORMAT_MARKDOWN] = ".md", [FORMAT_JSON] = ".json", [FORMAT_FOLDED] = ".folded",
      [FORMAT_DOT] = ".dot",     [FORMAT_SVG] = ".svg",   [FORMAT_JUNIT] = ".xml",
      [FORMAT_HTML] = ".html"};
  const char *extension = strrchr(path, '.');
  Format format = 0;
  while (format < FORMAT_COUNT &&
         !(extension && EXTENSIONS[format] && strcasecmp(extension, EXTENSIONS[format]) == 0))
    format++;
  return format;
}

static bool choose_format(Options *options, Error *error) {
  const Command *command = options->command;
  const char *names[FORMAT_COUNT];
  Format formats[FORMAT_COUNT];
  size_t count = 0, choice;
  for (Format format = 0; format < FORMAT_COUNT; format++) {
    if (command->formats & FORMAT_BIT(format)) {
      names[count] = FORMAT_NAMES[format];
      formats[count++] = format;
    }
  }
  if (options->output_path && strcmp(options->output_path, "-") == 0)
    options->output_path = NULL;
  const char *path = options->output_path;
  if (options->format_name) {
    if (!choose("--format", options->format_name, names, count, &choice, error))
      return false;
    options->format = formats[choice];
  } else if (path && format_of_extension(path) != FORMAT_COUNT) {
    options->format = format_of_extension(path);
  } else if (path && (ends_with(path, ".xlsx") || ends_with(path, ".xls") || ends_with(path, ".ods") ||
                      ends_with(path, ".gz"))) {
    return fail(error, "%s: tracecsv writes plain text, so name the file .csv; spreadsheets open that", path);
  } else {
    options->format = !path && isatty(STDOUT_FILENO) && command->formats & FORMAT_BIT(FORMAT_TABLE)
                          ? FORMAT_TABLE
                          : command->default_format;
  }
  return command->formats & FORMAT_BIT(options->format) ||
         fail(error, "%s: %s cannot write %s; see tracecsv %s --help", path, command->name,
              FORMAT_NAMES[options->format], command->name);
}

static bool choose_delimiter(Options *options, Error *error) {
  const char *given = options->delimiter;
  if (!given)
    options->delimiter = options->format == FORMAT_TSV ? "\t" : options->decimal_comma ? ";" : ",";
  else if (strcmp(given, "\\t") == 0 || strcasecmp(given, "tab") == 0)
    options->delimiter = "\t";
  else if (strlen(given) != 1 || !strchr(",;\t|:^~!&/", *given))
    return fail(error, "--delimiter takes one character, such as ',', ';', '|' or 'tab', not '%s'", given);
  return true;
}

bool options_parse(Options *options, int argc, char **argv, Error *error) {
  *options = (Options){.threads = processor_count(), .threshold_pct = 5};
  bool is_given[COUNT_OF(OPTIONS)] = {0};
  if (!read_arguments(options, argc, argv, is_given, error))
    return false;
  options->names_command = options->command;
  options->command = options->command ? options->command : &COMMANDS[0];
  if (options->wants_help || options->wants_version)
    return true;
  for (size_t i = 0; i < OPTION_COUNT; i++)
    if (is_given[i] && !(options->command->option_groups & OPTIONS[i].group))
      return fail(error, "%s has no option --%s; see tracecsv %s --help", options->command->name,
                  OPTIONS[i].name, options->command->name);
  options->threads = min_size(options->threads, MAX_THREADS);
  options->timeline.steady_steps_only = options->query.per_step;
  return (!options->steps || parse_step_range(options->steps, &options->timeline, error)) &&
         choose_format(options, error) && choose_delimiter(options, error);
}

void options_free(Options *options) {
  for (const OptionInfo *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    void *field = (char *)options + option->offset;
    if (option->type == VALUE_LIST)
      free(*(char **)field);
    else if (option->type == VALUE_TEXTS)
      vec_free((Strings *)field);
    else if (option->type == VALUE_PATTERN)
      pattern_free(field);
  }
  vec_free(&options->operands);
}
