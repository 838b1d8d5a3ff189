#include "model/classes.h"

static const char *const NAMES[CLASS_COUNT] = {"gemm",      "convolution",   "attention", "normalization",
                                               "reduction", "elementwise",   "embedding", "optimizer",
                                               "copy",      "communication", "other"};

size_t class_count(const ClassRules *rules) {
  return CLASS_COUNT + (rules ? pool_count(&rules->own_names) : 0);
}

const char *class_name(const ClassRules *rules, KernelClass class) {
  return class < CLASS_COUNT ? NAMES[class] : pool_text(&rules->own_names, class - CLASS_COUNT);
}

bool class_find(const ClassRules *rules, Slice name, KernelClass *class) {
  for (*class = 0; *class < class_count(rules); ++*class)
    if (slice_equals_ignoring_case(name, class_name(rules, *class)))
      return true;
  return false;
}

bool class_rules_add(ClassRules *rules, const char *regex, const char *class, Error *error) {
  if (rules->list.count == MOST_CLASS_RULES)
    return fail(error, "there are more rules than the limit of %d", MOST_CLASS_RULES);
  ClassRule rule = {0};
  if (!pattern_compile(&rule.pattern, pool_keep(&rules->patterns, regex), error))
    return false;
  if (!class_find(rules, slice_of(class), &rule.class))
    rule.class = CLASS_COUNT + pool_intern_text(&rules->own_names, class);
  vec_push(&rules->list, rule);
  return true;
}

void class_rules_free(ClassRules *rules) {
  vec_each (rule, &rules->list)
    pattern_free(&rule->pattern);
  vec_free(&rules->list);
  pool_free(&rules->own_names);
  pool_free(&rules->patterns);
}
