#include "cli/options.h"

#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/destination.h"

#include <unistd.h>

const char *const FORMAT_NAMES[FORMAT_COUNT] = {"csv",         "tsv",       "table",   "markdown", "json",
                                                "torch-table", "torch-csv", "folded",  "dot",      "svg",
                                                "junit",       "html",      "json.gz", "summary"};

#define AT(field) offsetof(Options, field)

const OptionInfo OPTIONS[] = {
    {"by", "KEY", 0, TAKES_BY, VALUE_LIST, AT(request.query.by), "what the rows stand for; see above"},
    {"metric", "NAME", 0, TAKES_METRIC, VALUE_TEXT, AT(request.query.metric), "the figure to use; see above"},
    {"depth", "N", 0, TAKES_DEPTH, VALUE_COUNT, AT(request.query.depth),
     "count deeper frames for their ancestor at this depth"},
    {"timeline", NULL, 0, TAKES_TIMELINE, VALUE_FLAG, AT(request.query.as_timeline),
     "list allocated and reserved bytes over time"},
    {"peak-tflops", "N", 0, TAKES_PEAKS, VALUE_NUMBER, AT(request.query.peak_tflops),
     "the device's peak arithmetic, in TFLOP/s"},
    {"peak-gbps", "N", 0, TAKES_PEAKS, VALUE_NUMBER, AT(request.query.peak_gbps),
     "the device's peak bandwidth, in GB/s"},
    {"whole", NULL, 0, TAKES_WHOLE, VALUE_FLAG, AT(request.compares_wholes),
     "compare totals, not figures per step"},
    {"baseline", "FILE", 0, TAKES_BASELINE, VALUE_TEXT, AT(request.baseline_path),
     "compare with these traces, or with a baseline file"},
    {"threshold", "PCT", 0, TAKES_GATE | TAKES_BASELINE | TAKES_THRESHOLD, VALUE_NUMBER,
     AT(request.threshold_pct), "the growth that counts as a regression (default 5; for history 0.5)"},
    {"checks", "LIST", 0, TAKES_GATE, VALUE_LIST, AT(request.checks), "time, memory or both (the default)"},
    {"strict", NULL, 0, TAKES_GATE, VALUE_FLAG, AT(request.is_strict),
     "exit 4 on an inconclusive result too"},
    {"budget", "RULE", 0, TAKES_GATE, VALUE_TEXTS, AT(request.budgets),
     "a bound on each step, as 'syncs<=2' or 'aten::copy_.calls<=40'"},
    {"budgets", "FILE", 0, TAKES_GATE, VALUE_TEXTS, AT(request.budget_files), "a JSON file of budgets"},
    {"before", "CMD", 0, TAKES_GATE, VALUE_TEXT, AT(request.before_command),
     "a shell command that records the old code into $TRACECSV_OUT"},
    {"after", "CMD", 0, TAKES_GATE, VALUE_TEXT, AT(request.after_command),
     "the same for the new code; both run until the verdict is settled"},
    {"max-runs", "N", 0, TAKES_GATE, VALUE_COUNT, AT(request.max_runs), "run each command at most N times"},
    {"max-time", "TIME", 0, TAKES_GATE, VALUE_TEXT, AT(request.max_time),
     "stop running them after this long, such as 90s or 10m"},
    {"keep", "DIR", 0, TAKES_GATE, VALUE_TEXT, AT(request.keep_folder),
     "keep the commands' traces in this folder"},
    {"scale", "REGEX=FACTOR", 0, TAKES_SCALE, VALUE_TEXTS, AT(request.scales),
     "make the matching spans or kernels take FACTOR times as long"},
    {"classes", "FILE", 0, TAKES_STEPS, VALUE_TEXT, AT(request.classes_path),
     "your own REGEX,class lines for kernels, which are tried first"},
    {"columns", "LIST", 0, TAKES_ROWS | TAKES_COLUMNS, VALUE_LIST, AT(request.query.columns),
     "the columns to show, the extra ones included, or 'all'"},
    {"sort", "COLUMN", 0, TAKES_ROWS, VALUE_LIST, AT(request.query.sort),
     "sort by a column; PyTorch's sort_by names work too"},
    {"top", "N", 0, TAKES_ROWS, VALUE_COUNT, AT(request.rows.top), "show only the first N rows"},
    {"match", "REGEX", 0, TAKES_ROWS, VALUE_PATTERN, AT(request.rows.match),
     "keep the rows whose name matches"},
    {"kind", "LIST", 0, TAKES_ROWS, VALUE_LIST, AT(request.rows.kinds),
     "keep the rows of these kinds, such as op or kernel"},
    {"within", "NAME", 0, TAKES_WITHIN, VALUE_TEXT, AT(request.timeline.within),
     "count only what is inside this annotation or module"},
    {"steps", "A-B", 0, TAKES_STEPS, VALUE_TEXT, AT(steps), "count only these steps: 3-7, 3- or 3"},
    {"step-type", "TYPE", 0, TAKES_STEPS, VALUE_LIST, AT(step_types),
     "count only steps of this type: train, eval, prefill, decode or mixed"},
    {"ranks", "LIST", 0, TAKES_STEPS, VALUE_LIST, AT(request.timeline.ranks),
     "count only these ranks, such as 0,4-7"},
    {"capture", "FILE", 0, TAKES_STEPS, VALUE_TEXTS, AT(request.capture_paths),
     "a trace of the CUDA graphs' capture, which gives replayed kernels their ops"},
    {"step-name", "REGEX", 0, TAKES_STEPS, VALUE_PATTERN, AT(request.timeline.step_pattern),
     "the span, module or Python function that starts each step"},
    {"per-step", NULL, 0, TAKES_PER_STEP, VALUE_FLAG, AT(request.query.per_step),
     "divide by the number of steps"},
    {"output", "FILE", 'o', TAKES_BASICS, VALUE_TEXT, AT(request.output_path),
     "write to a file, in the format of its extension"},
    {"format", "NAME", 0, TAKES_FORMAT, VALUE_TEXT, AT(format_name), "the output's format"},
    {"delimiter", "C", 0, TAKES_FORMAT, VALUE_TEXT, AT(delimiter), "the character between CSV cells"},
    {"decimal-comma", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(decimal_comma),
     "write 1,5 for 1.5, and ';' between CSV cells"},
    {"bom", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(byte_order_mark),
     "start CSV with a byte order mark, so that Excel reads UTF-8"},
    {"allow-incomplete", NULL, 0, TAKES_FORMAT, VALUE_FLAG, AT(allows_incomplete),
     "exit 0, not 3, if an input is cut short or lost events"},
    {"threads", "N", 0, TAKES_BASICS, VALUE_COUNT, AT(request.threads),
     "use at most N threads (default: one for each processor)"},
    {"quiet", NULL, 'q', TAKES_BASICS, VALUE_FLAG, AT(quiet),
     "show no progress bar and no notes; warnings still show"},
    {"help", NULL, 'h', TAKES_BASICS, VALUE_FLAG, AT(wants_help), "show this help"},
    {"version", NULL, 0, TAKES_BASICS, VALUE_FLAG, AT(wants_version), "show the version"},
};

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);

static const OptionTable TABLE = {OPTIONS, COUNT_OF(OPTIONS)};

static bool parse_step_types(const char *list, unsigned *types, Error *error) {
  for (Slice rest = list_items(list), item; slice_split(&rest, ',', &item);) {
    size_t choice;
    if (!choose_word("--step-type", item, STEP_TYPE_NAMES + 1, STEP_TYPE_COUNT - 1, &choice, error))
      return false;
    *types |= STEP_TYPE_BIT(choice + 1);
  }
  return true;
}

static bool parse_filters(Options *options, Error *error) {
  TimelineOptions *timeline = &options->request.timeline;
  timeline->has_step_range = options->steps;
  if (options->steps && !range_parse(slice_of(options->steps), &timeline->step_range))
    return fail(error, "--steps takes a range such as 3-7, 3- or 3, not '%s'", options->steps);
  if (timeline->ranks && !ranges_are_valid(timeline->ranks))
    return fail(error, "--ranks takes a list such as 0,4-7, not '%s'", timeline->ranks);
  return parse_step_types(options->step_types, &timeline->step_types, error);
}

static Format format_of_extension(const char *path) {
  static const char *const EXTENSIONS[FORMAT_COUNT] = {
      [FORMAT_CSV] = ".csv",     [FORMAT_TSV] = ".tsv",        [FORMAT_TABLE] = ".txt",
      [FORMAT_MARKDOWN] = ".md", [FORMAT_JSON] = ".json",      [FORMAT_FOLDED] = ".folded",
      [FORMAT_DOT] = ".dot",     [FORMAT_SVG] = ".svg",        [FORMAT_JUNIT] = ".xml",
      [FORMAT_HTML] = ".html",   [FORMAT_SUMMARY] = ".summary"};
  const char *extension = strrchr(path, '.');
  Format format = 0;
  while (format < FORMAT_COUNT &&
         !(extension && EXTENSIONS[format] && strcasecmp(extension, EXTENSIONS[format]) == 0))
    format++;
  return format;
}

static Form form_of(Format format) {
  return format == FORMAT_TORCH_TABLE || format == FORMAT_TORCH_CSV ? FORM_PRINTED_TABLE
         : format == FORMAT_SVG                                     ? FORM_FLAME_GRAPH
         : format == FORMAT_DOT                                     ? FORM_DRAWING
                                                                    : FORM_TABLE;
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
  if (options->request.output_path && strcmp(options->request.output_path, "-") == 0)
    options->request.output_path = NULL;
  const char *path = options->request.output_path;
  if (options->format_name) {
    if (!choose("--format", options->format_name, names, count, &choice, error))
      return false;
    options->format = formats[choice];
  } else if (path && format_of_extension(path) != FORMAT_COUNT) {
    options->format = format_of_extension(path);
  } else if (path && ends_with(path, ".gz") && command->formats & FORMAT_BIT(FORMAT_JSON_GZIP)) {
    options->format = FORMAT_JSON_GZIP;
  } else if (!destination_check_extension(path, error)) {
    return false;
  } else {
    options->format = !path && isatty(STDOUT_FILENO) && command->formats & FORMAT_BIT(FORMAT_TABLE)
                          ? FORMAT_TABLE
                          : command->default_format;
  }
  options->request.form = form_of(options->format);
  options->request.query.is_for_reading = options->format == FORMAT_TABLE;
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

static bool exists(const char *path) {
  return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

// A bare word that names no file was meant as a command.
static bool check_no_stray_command(const Strings *operands, Error *error) {
  vec_each (word, operands)
    if (command_named(*word) && !exists(*word))
      return fail(error, "the command comes first: tracecsv %s INPUT", *word);
  const char *first = operands->count > 0 ? operands->items[0] : "-";
  if (strpbrk(first, "./") || exists(first))
    return true;
  Buffer names = {0};
  add_command_names(&names);
  error_set(error, "%s: cannot open: there is no such file, nor such a command; the commands are %s", first,
            buffer_text(&names));
  vec_free(&names);
  return false;
}

static void drop_first(Strings *operands) {
  memmove(operands->items, operands->items + 1, --operands->count * sizeof *operands->items);
}

bool options_parse(Options *options, int argc, char **argv, Error *error) {
  *options = (Options){.request = {.threads = processor_count()}};
  Arguments arguments = {0};
  bool is_parsed = option_table_parse(TABLE, argc, argv, options, &arguments, error);
  Strings *operands = &options->request.inputs;
  *operands = arguments.operands;
  if (!is_parsed)
    return false;
  if (operands->count > 0 && strcmp(operands->items[0], "help") == 0 && !exists("help")) {
    options->wants_help = true;
    drop_first(operands);
  }
  if (operands->count > 0 && (options->command = command_named(operands->items[0])))
    drop_first(operands);
  options->names_command = options->command;
  options->command = options->command ? options->command : DEFAULT_COMMAND;
  options->request.command = options->command->name;
  if (options->wants_help || options->wants_version)
    return true;
  if (!options->names_command && !check_no_stray_command(operands, error))
    return false;
  if (!option_table_check(TABLE, &arguments, options->command->option_groups, options->command->name, error))
    return false;
  options->request.threads = min_size(options->request.threads, MAX_THREADS);
  options->request.timeline.steady_steps_only = options->request.query.per_step;
  return parse_filters(options, error) && choose_format(options, error) && choose_delimiter(options, error);
}

void options_free(Options *options) {
  option_table_free(TABLE, options);
  vec_free(&options->request.inputs);
}
