// Both scripts find the command among the words typed so far, then offer its options.
#include "packaging/manual.h"

static void add_command_names(Buffer *out, const Manual *manual, const char *separator) {
  vec_each (command, &manual->commands)
    buffer_printf(out, "%s%s", command == manual->commands.items ? "" : separator, command->name);
}

static void begin_case(Buffer *out, const Manual *manual, const ManualCommand *command) {
  buffer_printf(out, "  %s%s)\n", command->name, command == manual->commands.items ? " | ''" : "");
}

static void add_bash_case(Buffer *out, const ManualCommand *command) {
  buffer_add(out, "    options='");
  vec_each (option, &command->options)
    buffer_printf(out, "--%s ", option->name);
  buffer_add(out, "'\n");
  vec_each (option, &command->options)
    if (option->choices)
      buffer_printf(out, "    [[ $3 == --%s ]] && choices='%s'\n", option->name, option->choices);
  buffer_add(out, "    ;;\n");
}

void add_bash_completion(Buffer *out, const Manual *manual) {
  buffer_printf(out,
                "_%s() {\n"
                "  local word command='' options choices=''\n"
                "  for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
                "    case $word in ",
                manual->name);
  add_command_names(out, manual, " | ");
  buffer_add(out, ") command=$word && break ;; esac\n"
                  "  done\n"
                  "  case $command in\n");
  vec_each (command, &manual->commands) {
    begin_case(out, manual, command);
    add_bash_case(out, command);
  }
  buffer_add(out, "  esac\n"
                  "  [[ $2 == -* ]] && choices=$options\n"
                  "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$2\")\n"
                  "  if ((COMP_CWORD == 1)) && [[ $2 != -* ]]; then\n"
                  "    mapfile -t COMPREPLY < <(compgen -f -W '");
  add_command_names(out, manual, " ");
  buffer_printf(out,
                "' -- \"$2\")\n"
                "  fi\n"
                "}\n"
                "complete -o default -o filenames -F _%s %s\n",
                manual->name, manual->name);
}

// For use between single quotes, where _arguments and _describe give [ ] and : a meaning.
static void add_zsh_text(Buffer *out, const char *text) {
  for (; *text; text++) {
    buffer_add(out, *text == '\'' ? "'\\'" : strchr("[]:\\", *text) ? "\\" : "");
    vec_push(out, *text);
  }
}

static void add_zsh_option(Buffer *out, const ManualOption *option, const char *dashes, const char *name) {
  buffer_printf(out, "      '*%s%s%s[", dashes, name, option->value_name && dashes[1] ? "=" : "");
  add_zsh_text(out, option->help);
  buffer_add(out, "]");
  if (option->choices) {
    buffer_printf(out, ":value:(%s)", option->choices);
  } else if (option->value_name) {
    bool is_path = contains_any(option->value_name, "FILE|DIR|FOLDER|PATH");
    buffer_add(out, ":");
    add_zsh_text(out, option->value_name);
    buffer_add(out, is_path ? ":_files" : ": ");
  }
  buffer_add(out, "'\n");
}

void add_zsh_completion(Buffer *out, const Manual *manual) {
  buffer_printf(out, "#compdef %s\n\nlocal unmatched=1 commands specs\ncommands=(\n", manual->name);
  vec_each (command, &manual->commands) {
    buffer_printf(out, "  '%s:", command->name);
    add_zsh_text(out, command->summary);
    buffer_add(out, "'\n");
  }
  buffer_add(out, ")\n((CURRENT == 2)) && _describe command commands && unmatched=0\ncase ${words[(r)(");
  add_command_names(out, manual, "|");
  buffer_add(out, ")]} in\n");
  vec_each (command, &manual->commands) {
    begin_case(out, manual, command);
    buffer_add(out, "    specs=(\n");
    vec_each (option, &command->options) {
      add_zsh_option(out, option, "--", option->name);
      if (option->letter)
        add_zsh_option(out, option, "-", (char[]){option->letter, '\0'});
    }
    buffer_add(out, "    ) ;;\n");
  }
  buffer_add(out, "esac\n_arguments $specs '*:file:_files' && unmatched=0\nreturn unmatched\n");
}
