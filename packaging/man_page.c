#include "packaging/manual.h"

// So that what is copied from the page is ASCII, and no line is taken for a request.
static void add_roff(Buffer *out, const char *text) {
  for (const char *p = text; *p; p++) {
    const char *escape = *p == '-'    ? "\\-"
                         : *p == '\\' ? "\\e"
                         : *p == '\'' ? "\\(aq"
                         : *p == '"'  ? "\\(dq"
                         : *p == '^'  ? "\\(ha"
                                      : NULL;
    buffer_add(out, *p == '.' && (p == text || p[-1] == '\n') ? "\\&" : "");
    buffer_append(out, escape ? escape : p, escape ? strlen(escape) : 1);
  }
}

static void add_block(Buffer *out, const char *request, const char *text) {
  buffer_printf(out, "%s\n", request);
  add_roff(out, text);
  buffer_add(out, ends_with(text, "\n") ? "" : "\n");
}

static void add_option_name(Buffer *out, const ManualOption *option) {
  buffer_add(out, "\\fB\\-\\-");
  add_roff(out, option->name);
  buffer_add(out, "\\fR");
}

static void add_command(Buffer *out, const ManualCommand *command) {
  buffer_printf(out, ".SS \"%s ", command->name);
  add_roff(out, command->operands);
  add_block(out, "\"", command->summary);
  if (command->details)
    add_block(out, ".PP", command->details);
  buffer_add(out, ".PP\nOptions:");
  vec_each (option, &command->options) {
    buffer_add(out, option == command->options.items ? "\n" : ",\n");
    add_option_name(out, option);
    if (option->choices) {
      buffer_add(out, " (");
      add_roff(out, option->choices);
      buffer_add(out, ")");
    }
  }
  buffer_add(out, ".\n");
  if (command->examples) {
    add_block(out, ".IP\n.EX", command->examples);
    buffer_add(out, ".EE\n.nh\n"); // .EE turns hyphenation back on
  }
}

static bool is_first_mention(const Manual *manual, const ManualOption *option) {
  vec_each (command, &manual->commands)
    vec_each (other, &command->options)
      if (strcmp(other->name, option->name) == 0)
        return other == option;
  return false;
}

static void add_option(Buffer *out, const ManualOption *option) {
  buffer_add(out, ".TP\n");
  if (option->letter)
    buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
  add_option_name(out, option);
  if (option->value_name)
    buffer_printf(out, " \\fI%s\\fR", option->value_name);
  add_block(out, "", option->help);
}

void add_man_page(Buffer *out, const Manual *manual) {
  buffer_printf(out, ".TH %s 1 \"\" \"tracecsv %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- ", manual->name,
                TRACECSV_VERSION, manual->name);
  add_roff(out, manual->summary);
  add_block(out, "\n.SH SYNOPSIS", manual->usage);
  add_block(out, ".SH DESCRIPTION", manual->description);
  buffer_add(out, ".SH COMMANDS\n");
  vec_each (command, &manual->commands)
    add_command(out, command);
  buffer_add(out, ".SH OPTIONS\n");
  vec_each (command, &manual->commands)
    vec_each (option, &command->options)
      if (is_first_mention(manual, option))
        add_option(out, option);
  add_block(out, ".SH \"EXIT STATUS\"", manual->exit_codes);
}
