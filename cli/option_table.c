#include "cli/option_table.h"

#include "base/number.h"
#include "base/pattern.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>

enum { MOST_OPTIONS = 64, FIRST_LONG = 256 };

// A list that is given twice is joined. Each list is an allocation of its own.
static void extend_list(const char **list, const char *items) {
  Buffer joined = {0};
  buffer_printf(&joined, "%s%s%s", *list ? *list : "", *list ? "," : "", items);
  free((char *)*list);
  *list = buffer_text(&joined);
}

static bool set_option(void *values, const OptionInfo *option, const char *value, Error *error) {
  void *field = (char *)values + option->offset;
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

static bool take(OptionTable table, int found, void *values, Arguments *arguments, Error *error) {
  for (size_t i = 0; i < table.count; i++) {
    if (found == FIRST_LONG + (int)i || found == table.options[i].letter) {
      arguments->given |= (uint64_t)1 << i;
      return set_option(values, &table.options[i], optarg, error);
    }
  }
  vec_push(&arguments->operands, optarg);
  return true;
}

bool option_table_parse(OptionTable table, int argc, char **argv, void *values, Arguments *arguments,
                        Error *error) {
  struct option long_options[MOST_OPTIONS + 1] = {0};
  char letters[2 * MOST_OPTIONS + 3] = "-:",
                                  *end = letters + 2; // operands in order, and no messages of its own
  for (size_t i = 0; i < table.count; i++) {
    const OptionInfo *option = &table.options[i];
    long_options[i] = (struct option){option->name, option->value_name != NULL, NULL, FIRST_LONG + (int)i};
    if (option->letter)
      end = stpcpy(end, (char[]){option->letter, option->value_name ? ':' : '\0', '\0'});
  }
  optind = 0;
  for (int found; (found = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
    if (found == ':')
      return fail(error, "%s needs a value", argv[optind - 1]);
    if (found == '?')
      return fail(error, "unknown option '%s'; see %s --help",
                  optopt > 0 && optopt < FIRST_LONG ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1],
                  program_invocation_short_name);
    if (!take(table, found, values, arguments, error))
      return false;
  }
  for (; optind < argc; optind++)
    vec_push(&arguments->operands, argv[optind]);
  return true;
}

bool option_table_check(OptionTable table, const Arguments *arguments, unsigned groups, const char *command,
                        Error *error) {
  for (size_t i = 0; i < table.count; i++)
    if (arguments->given >> i & 1 && !(groups & table.options[i].group))
      return fail(error, "%s has no option --%s; see %s %s --help", command, table.options[i].name,
                  program_invocation_short_name, command);
  return true;
}

void option_table_free(OptionTable table, void *values) {
  for (const OptionInfo *option = table.options; option < table.options + table.count; option++) {
    void *field = (char *)values + option->offset;
    if (option->type == VALUE_LIST)
      free(*(char **)field);
    else if (option->type == VALUE_TEXTS)
      vec_free((Strings *)field);
    else if (option->type == VALUE_PATTERN)
      pattern_free(field);
  }
}

void add_option_usage(Buffer *out, const OptionInfo *option) {
  enum { HELP_COLUMN = 24 };
  size_t start = out->count;
  buffer_add(out, "  ");
  if (option->letter)
    buffer_printf(out, "-%c, ", option->letter);
  buffer_printf(out, "--%s %s", option->name, option->value_name ? option->value_name : "");
  buffer_repeat(out, ' ', HELP_COLUMN - min_size(out->count - start, HELP_COLUMN - 1));
}
