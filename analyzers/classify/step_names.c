#include "analyzers/classify/step_names.h"

#include "base/number.h"
#include "base/text.h"

// The first number after `key`, or BLANK.
static int64_t number_after(const char *text, const char *key) {
  const char *found = text ? strstr(text, key) : NULL;
  if (!found)
    return BLANK;
  found += strlen(key);
  found += strcspn(found, "0123456789)]");
  int64_t number;
  return decimal_parse(found, found + strspn(found, "0123456789"), 0, &number) ? number : BLANK;
}

static bool parse_vllm(const char *name, ServerStep *step) {
  const char *context = strstr(name, "_context_"), *generation = strstr(name, ")_generation_");
  int64_t prompts = number_after(context, "_context_"), decodes = number_after(generation, "_generation_");
  if (prompts == BLANK || decodes == BLANK)
    return false;
  *step = (ServerStep){prompts && decodes ? TYPE_MIXED
                       : prompts          ? TYPE_PREFILL
                       : decodes          ? TYPE_DECODE
                                          : TYPE_UNKNOWN,
                       prompts, number_after(context, "("), "execute_context*"};
  add_to(&step->batch_size, decodes);
  add_recorded(&step->tokens, number_after(generation, "("));
  return true;
}

static bool parse_sglang(const char *mode, ServerStep *step) {
  *step = (ServerStep){TYPE_UNKNOWN, number_after(mode, " bs="), number_after(mode, " toks="), "step[*]"};
  if (starts_with(mode, "EXTEND ") || starts_with(mode, "SPLIT_PREFILL "))
    step->type = TYPE_PREFILL;
  if (starts_with(mode, "MIXED "))
    step->type = TYPE_MIXED;
  if (starts_with(mode, "DECODE ") || starts_with(mode, "TARGET_VERIFY "))
    step->type = TYPE_DECODE;
  if (starts_with(mode, "DECODE ") && step->tokens == BLANK)
    step->tokens = step->batch_size;
  return step->batch_size != BLANK;
}

bool server_step_parse(const char *name, ServerStep *step) {
  return (starts_with(name, "execute_") && parse_vllm(name, step)) ||
         (starts_with(name, "step[") && parse_sglang(name + strlen("step["), step));
}
