#include "workloads/engine/jit/script/modules.h"

#include "model/limits.h"
#include "workloads/engine/jit/script/parser.h"

#include <math.h>
#include <stdio.h>

enum { MOST_LOOKUPS = 5000 };

bool count_lookup(ModuleReader *reader, const Token *at) {
  return ++reader->lookups <= MOST_LOOKUPS ||
         fail_at(reader->error, at, "the script is past the limit of %d calls and attributes", MOST_LOOKUPS);
}

// The comma, closing bracket or line end after the item that starts here.
static const Token *end_of_item(const Token *token) {
  for (int depth = 0; token->kind < TOKEN_LINE_END && (depth > 0 || !token_is_any(token, ", ) ] }")); token++)
    depth += token_is_any(token, "( [ {") - token_is_any(token, ") ] }");
  return token;
}

// NULL after the last item in the brackets. It may start from the opening one.
static const Token *item_after(const Token *separator) {
  return token_is_any(separator, "( ,") && !token_is(separator + 1, ")") ? separator + 1 : NULL;
}

const Token *find_argument(const ScriptModule *module, size_t position, Slice keyword) {
  const Token *item = module->arguments ? item_after(module->arguments) : NULL;
  for (size_t i = 0; item; item = item_after(end_of_item(item)), i++) {
    bool is_named = item->kind == TOKEN_NAME && token_is(item + 1, "=");
    if (is_named ? token_is_slice(item, keyword) : i == position || token_is_any(item, "* **"))
      return is_named ? item + 2 : item; // an unpacked one is refused when it is read
  }
  return NULL;
}

// Sets `value` to what the body assigns to NAME or self.NAME, or to NULL.
static bool find_assignment(ModuleReader *reader, Body body, bool is_attribute, const Token *name,
                            const Token **value) {
  *value = NULL;
  for (const Token *line = body.first; is_in_body(line, body); line = next_line(line)) {
    const Token *target = !is_attribute                                       ? line
                          : token_is(line, "self") && token_is(line + 1, ".") ? line + 2
                                                                              : NULL;
    if (!target || !token_is_slice(target, name->text) ||
        (body.least_indent == 0 && line->indent > body.indent))
      continue;
    const Token *sign = target + 1;
    while (token_is(target + 1, ":") && sign->kind < TOKEN_LINE_END && !token_is(sign, "="))
      sign++;
    bool is_changed = token_is_any(sign, "+= -= *= /= //= %= **= ,") ||
                      (token_is(sign, ".") && token_is_any(sign + 1, "append add_module extend insert"));
    if (is_changed || (token_is(sign, "=") && (*value || line->indent > body.indent)))
      return fail_at(reader->error, line,
                     "the script subset needs '%.*s' to be set once, on its own, and in no branch or loop",
                     TOKEN_TEXT(name));
    *value = token_is(sign, "=") ? sign + 1 : *value;
  }
  return count_lookup(reader, name);
}

static const Token *initializer_of(const ScriptModule *module) {
  return module && module->header ? find_definition(body_under(module->header), "def", slice_of("__init__"))
                                  : NULL;
}

static const Token *find_attribute(ModuleReader *reader, const ScriptModule *module, const Token *name) {
  const Token *initializer = initializer_of(module), *value = NULL;
  if (initializer && !find_assignment(reader, body_under(initializer), true, name, &value))
    return NULL;
  if (!value)
    error_set_at(reader->error, name, "'%.*s' is no method of %.*s, and no attribute that its __init__ sets",
                 TOKEN_TEXT(name), TOKEN_TEXT(module->class_name));
  return value;
}

static const char *keep_text(ModuleReader *reader, Buffer *text) {
  const char *kept = arena_text(&reader->arena, buffer_text(text));
  vec_free(text);
  return kept;
}

// From the call of its constructor, which stands in the creator's __init__.
static const ScriptModule *construct(ModuleReader *reader, const ScriptModule *parent, Slice name,
                                     const ScriptModule *creator, const Token *start) {
  const Token *class_name = start;
  while (token_is_any(class_name, "torch nn") && token_is(class_name + 1, "."))
    class_name += 2;
  const Token *close =
      class_name->kind == TOKEN_NAME && token_is(class_name + 1, "(") ? class_name + 1 : NULL;
  while (close && token_is_any(close, "( ,"))
    close = end_of_item(close + 1);
  if (!close || close + 1 != end_of_item(start))
    return error_set_at(
               reader->error, start,
               "this is outside the script subset, which makes a module as in nn.Linear(2, 3) or Block()"),
           NULL;
  Buffer path = {0}, scope = {0};
  buffer_printf(&path, "%s%s%.*s", parent->path, *parent->path ? "." : "", (int)slice_length(name),
                name.begin);
  buffer_printf(&scope, "%s%s__module.%s", parent->scope ? parent->scope : "", parent->scope ? "/" : "",
                buffer_text(&path));
  ScriptModule module = {class_name,
                         class_name == start ? find_definition(reader->file, "class", start->text) : NULL,
                         class_name + 1,
                         creator,
                         keep_text(reader, &path),
                         keep_text(reader, &scope)};
  return count_lookup(reader, start) ? ARENA_CLONE(&reader->arena, module) : NULL;
}

const ScriptModule *module_attribute(ModuleReader *reader, const ScriptModule *module, const Token *name) {
  const Token *value = find_attribute(reader, module, name);
  return value ? construct(reader, module, name->text, module, value) : NULL;
}

const ScriptModule *module_argument(ModuleReader *reader, const ScriptModule *module, size_t position) {
  char name[NUMBER_TEXT_SIZE];
  snprintf(name, sizeof name, "%zu", position);
  return construct(reader, module, slice_of(name), module->creator,
                   find_argument(module, position, slice_of("")));
}

// The number that starts here, within the module's __init__, or outside any if it is NULL.
static bool read_number(ModuleReader *reader, const ScriptModule *module, const Token *start,
                        Literal *number);

// A variable of __init__, one of its parameters, or a variable of the file.
static bool read_variable(ModuleReader *reader, const ScriptModule *module, const Token *name,
                          Literal *number) {
  const Token *initializer = initializer_of(module), *value = NULL;
  if (initializer && !find_assignment(reader, body_under(initializer), false, name, &value))
    return false;
  if (value)
    return read_number(reader, module, value, number);
  const Token *self = initializer ? item_after(initializer + 2) : NULL,
              *parameter = self ? item_after(end_of_item(self)) : NULL;
  size_t position = 0;
  for (; parameter && !token_is_slice(parameter, name->text); position++)
    parameter = item_after(end_of_item(parameter));
  if (parameter && (value = find_argument(module, position, name->text)))
    return read_number(reader, module->creator, value, number);
  for (const Token *token = parameter, *end = parameter ? end_of_item(parameter) : NULL;
       token != end && !value; token++)
    value = token_is(token, "=") ? token + 1 : NULL;
  if (!parameter && !find_assignment(reader, reader->file, false, name, &value))
    return false;
  return value
             ? read_number(reader, NULL, value, number)
             : fail_at(reader->error, name, "'%.*s' has no value here; give it a default", TOKEN_TEXT(name));
}

static double real_of(Literal number) {
  return number.type == TYPE_FLOAT ? number.real : (double)number.integer;
}

static bool evaluate(ModuleReader *reader, const ScriptModule *module, const Expression *expression,
                     Literal *number) {
  const Expression *const *operands = expression->operands;
  if (expression->kind == EXPRESSION_LITERAL)
    return read_literal(expression->token, false, number, reader->error);
  if (expression->kind == EXPRESSION_NAME)
    return read_variable(reader, module, expression->token, number);
  if (expression->kind == EXPRESSION_MEMBER && module && operands[0]->kind == EXPRESSION_NAME &&
      token_is(operands[0]->token, "self"))
    return number_attribute(reader, module, expression->token, number);
  bool is_sign = expression->kind == EXPRESSION_SIGN;
  if (!is_sign && expression->kind != EXPRESSION_ARITHMETIC)
    return fail_at(reader->error, expression->start, "this must be a number, or arithmetic on numbers");
  Literal left = {TYPE_INT, 0, 0}, right;
  if (!(is_sign || evaluate(reader, module, operands[0], &left)) ||
      !evaluate(reader, module, operands[!is_sign], &right))
    return false;
  char symbol = *expression->token->text.begin;
  double a = real_of(left), b = real_of(right),
         result = symbol == '+'   ? a + b
                  : symbol == '-' ? a - b
                  : symbol == '*' ? a * b
                                  : a / b;
  bool is_whole = left.type != TYPE_FLOAT && right.type != TYPE_FLOAT && symbol != '/';
  if (!isfinite(result) || (is_whole && fmax(fabs(result), fmax(fabs(a), fabs(b))) >= 0x1p53))
    return fail_at(reader->error, expression->token, "the result is out of range");
  *number = is_whole ? (Literal){TYPE_INT, (int64_t)result, 0} : (Literal){TYPE_FLOAT, 0, result};
  return true;
}

static bool read_number(ModuleReader *reader, const ScriptModule *module, const Token *start,
                        Literal *number) {
  if (reader->depth == LIMIT_SCRIPT_DEPTH)
    return fail_at(reader->error, start, "this number depends on itself, or on over %d others",
                   LIMIT_SCRIPT_DEPTH);
  Parser parser = {.next = start, .arena = &reader->arena, .error = reader->error};
  const Expression *expression = parse_expression(&parser);
  reader->depth++;
  bool is_read = expression &&
                 (parser.next == end_of_item(start) || refuse_next(&parser, "the number's end")) &&
                 evaluate(reader, module, expression, number);
  reader->depth--;
  return is_read;
}

bool number_attribute(ModuleReader *reader, const ScriptModule *module, const Token *name, Literal *number) {
  *number = (Literal){TYPE_BOOL, false, 0};
  if (token_is(name, "training")) // a script runs in eval mode
    return true;
  const Token *value = find_attribute(reader, module, name);
  if (value && end_of_item(value)->kind < TOKEN_LINE_END)
    return fail_at(reader->error, value, "a tuple is outside the script subset");
  return value && read_number(reader, module, value, number);
}

bool number_argument(ModuleReader *reader, const ScriptModule *module, size_t position, const char *keyword,
                     Literal *number) {
  const Token *value = find_argument(module, position, slice_of(keyword));
  return !value || read_number(reader, module->creator, value, number);
}
