// Compiles from the bottom up: before a function, all that it calls, each into a graph of its own to be
// copied in.
#include "workloads/engine/jit/script/script.h"

#include "model/limits.h"
#include "workloads/engine/jit/script/layers.h"

#include <assert.h>

typedef struct {
  const char *file_name;
  ModuleReader reader;
  const Token *outermost_class; // its name
  Pool keys;
  Vec(Callee *) callees; // one for each key
  size_t steps;
  unsigned depth; // of calls
} Script;

// One of: a function of the file, or a method of `module`; with a `number`, that attribute of it; else the
// layer itself.
typedef struct {
  const ScriptModule *module;
  const Token *function, *number;
} Target;

static const Callee *compile_target(Script *script, Target target, const Token *at);

static bool is_part_of_self(const Expression *expression) {
  return expression->kind == EXPRESSION_MEMBER
             ? is_part_of_self(expression->operands[0])
             : expression->kind == EXPRESSION_NAME && token_is(expression->token, "self");
}

// self, self.block, self.block.fc and so on.
static const ScriptModule *module_at(Script *script, const ScriptModule *self, const Expression *expression) {
  if (expression->kind == EXPRESSION_NAME)
    return self;
  const ScriptModule *owner = module_at(script, self, expression->operands[0]);
  return owner ? module_attribute(&script->reader, owner, expression->token) : NULL;
}

static const Token *method_of(const ScriptModule *module, Slice name) {
  return module->header ? find_definition(body_under(module->header), "def", name) : NULL;
}

static const Callee *compile_forward(Script *script, const ScriptModule *module, const Token *at) {
  const Token *forward = module ? method_of(module, slice_of("forward")) : NULL;
  if (module && module->header && !forward)
    return error_set_at(script->reader.error, at, "%.*s has no forward method",
                        TOKEN_TEXT(module->class_name)),
           NULL;
  return module ? compile_target(script, (Target){module, forward, NULL}, at) : NULL;
}

// `member` is part of self.
static const Callee *compile_member(Script *script, const ScriptModule *self, const Expression *member,
                                    bool is_called) {
  const ScriptModule *owner = module_at(script, self, member->operands[0]);
  const Token *name = member->token, *method = owner && is_called ? method_of(owner, name->text) : NULL;
  if (!owner)
    return NULL;
  return is_called && !method ? compile_forward(script, module_attribute(&script->reader, owner, name), name)
                              : compile_target(script, (Target){owner, method, method ? NULL : name}, name);
}

// `self` is NULL outside a method.
static bool compile_calls_in(Script *script, Compiler *compiler, const ScriptModule *self,
                             const Expression *expression) {
  bool is_call = expression->kind == EXPRESSION_CALL;
  const Expression *subject = is_call ? expression->operands[0] : expression;
  const Token *function = is_call && subject->kind == EXPRESSION_NAME
                              ? find_definition(script->reader.file, "def", subject->token->text)
                              : NULL;
  bool is_member = self && subject->kind == EXPRESSION_MEMBER && is_part_of_self(subject);
  if (is_call && subject->kind == EXPRESSION_NAME && !count_lookup(&script->reader, subject->token))
    return false;
  if (function || is_member) {
    const Callee *callee = function ? compile_target(script, (Target){NULL, function, NULL}, subject->token)
                                    : compile_member(script, self, subject, is_call);
    if (!callee)
      return false;
    callee_add(compiler, expression, callee);
  }
  for (size_t i = function || is_member; i < MOST_OPERANDS && expression->operands[i]; i++)
    if (!compile_calls_in(script, compiler, self, expression->operands[i]))
      return false;
  return true;
}

static bool compile_calls(Script *script, Compiler *compiler, const ScriptModule *self,
                          const Statement *statement) {
  for (; statement; statement = statement->next)
    if (!compile_calls_in(script, compiler, self, statement->value) ||
        !compile_calls(script, compiler, self, statement->branches[0]) ||
        !compile_calls(script, compiler, self, statement->branches[1]))
      return false;
  return true;
}

static void add_self(const Script *script, Compiler *compiler, Callee *callee) {
  Buffer type = {0};
  buffer_add(&type, "__torch__.");
  buffer_add_utf8(&type, script->outermost_class->text);
  compiler->self = graph_add_input(compiler->graph, compiler->block,
                                   graph_type(compiler->graph, buffer_text(&type)), "self");
  callee->takes_self = true;
  vec_free(&type);
}

static bool compile_definition(Script *script, Compiler *compiler, Target target, Callee *callee) {
  ScriptFunction *function = &callee->function;
  if (!parse_function(target.function, function, compiler->error))
    return false;
  if (target.module && function->parameters.count > 0 && token_is(function->parameters.items[0].name, "self"))
    add_self(script, compiler, callee);
  return compile_calls(script, compiler, callee->takes_self ? target.module : NULL, function->body) &&
         compile_function(compiler, function, script->depth > 1);
}

static GraphValue *compile_layer(Script *script, Compiler *compiler, const ScriptModule *layer,
                                 Callee *callee) {
  add_self(script, compiler, callee);
  GraphValue *x =
      graph_add_input(compiler->graph, compiler->block, graph_type(compiler->graph, "Tensor"), NULL);
  if (!token_is(layer->class_name, "Sequential"))
    return emit_layer(compiler, &script->reader, layer, x);
  for (size_t i = 0; x && find_argument(layer, i, slice_of("")); i++) {
    const Callee *part =
        compile_forward(script, module_argument(&script->reader, layer, i), layer->class_name);
    x = part ? emit_inlined(compiler, part, &(GraphValues){(GraphValue *[]){x}, 1, 1}, layer->class_name)
             : NULL;
  }
  return x;
}

static bool fill_graph(Script *script, Compiler *compiler, Target target, Callee *callee) {
  if (target.function)
    return compile_definition(script, compiler, target, callee);
  assert(target.module);
  Literal number;
  GraphValue *result = !target.number ? compile_layer(script, compiler, target.module, callee)
                       : number_attribute(&script->reader, target.module, target.number, &number)
                           ? emit_constant(compiler, number.type, number.integer, number.real, NULL)
                           : NULL;
  if (result)
    block_add_output(compiler->block, result);
  return result;
}

static uint32_t id_of(Script *script, Target target) {
  const Token *name = target.function ? target.function + 1 : target.number;
  Buffer key = {0};
  buffer_printf(&key, "%s %c ", target.module ? target.module->path : "-", target.function ? 'f' : 'a');
  buffer_add_slice(&key, name ? name->text : slice_of(""));
  uint32_t id = pool_intern_slice(&script->keys, buffer_slice(&key));
  vec_free(&key);
  return id;
}

static const Callee *compile_target(Script *script, Target target, const Token *at) {
  uint32_t id = id_of(script, target);
  bool is_known = id < script->callees.count;
  if (!count_lookup(&script->reader, at))
    return NULL;
  if (is_known && script->callees.items[id]->is_compiled)
    return script->callees.items[id];
  if (is_known || script->depth == LIMIT_SCRIPT_DEPTH)
    return error_set_at(script->reader.error, at,
                        "recursion, and calls over %d deep, are outside the script subset",
                        LIMIT_SCRIPT_DEPTH),
           NULL;
  Callee *callee = NEW_ZEROED(Callee, 1);
  vec_push(&script->callees, callee);
  graph_init(&callee->graph);
  Compiler compiler = {.graph = &callee->graph,
                       .block = callee->graph.body,
                       .file_name = script->file_name,
                       .error = script->reader.error,
                       .steps = &script->steps,
                       .scope = target.module ? target.module->scope : NULL};
  script->depth++;
  callee->is_compiled = fill_graph(script, &compiler, target, callee);
  script->depth--;
  compiler_free(&compiler);
  return callee->is_compiled ? callee : NULL;
}

static bool compile_entry(const Tokens *tokens, Entry entry, const char *file_name, Graph *graph,
                          Error *error) {
  ScriptModule outermost = {
      .class_name = entry.module ? entry.module + 1 : NULL, .header = entry.module, .path = ""};
  Script script = {.file_name = file_name,
                   .reader = {.file = file_body(tokens), .error = error},
                   .outermost_class = outermost.class_name};
  bool is_compiled = compile_target(&script, (Target){entry.module ? &outermost : NULL, entry.function, NULL},
                                    entry.function);
  vec_each (callee, &script.callees) {
    if (is_compiled && callee == script.callees.items)
      *graph = (*callee)->graph;
    else
      graph_free(&(*callee)->graph);
    script_function_free(&(*callee)->function);
    free(*callee);
  }
  vec_free(&script.callees);
  pool_free(&script.keys);
  arena_free(&script.reader.arena);
  return is_compiled;
}

bool script_compile(Slice source, const char *file_name, const char *function_name, Graph *graph,
                    Error *error) {
  return script_compile_named(source, file_name, function_name, graph, NULL, error);
}

bool script_compile_named(Slice source, const char *file_name, const char *function_name, Graph *graph,
                          Buffer *name, Error *error) {
  Tokens tokens = {0};
  Entry entry;
  Error cause;
  *graph = (Graph){0};
  bool succeeded =
      (slice_length(source) <= LIMIT_SCRIPT_BYTES ||
       fail(&cause, "1:1: the file is longer than the limit of %d MiB", LIMIT_SCRIPT_BYTES / MIB)) &&
      tokenize(source, &tokens, &cause) && find_entry(&tokens, function_name, &entry, &cause) &&
      compile_entry(&tokens, entry, file_name, graph, &cause);
  if (!succeeded)
    error_set(error, "%s:%s", file_name, cause.message);
  else if (name)
    buffer_add_utf8(name, entry.function[1].text);
  vec_free(&tokens);
  return succeeded;
}
