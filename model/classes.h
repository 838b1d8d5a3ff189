// The classes of device work, and the rules by which a user adds to them.
#pragma once

#include "base/pattern.h"
#include "base/pool.h"

// The user's own classes are numbered from CLASS_COUNT on.
typedef enum {
  CLASS_GEMM,
  CLASS_CONVOLUTION,
  CLASS_ATTENTION,
  CLASS_NORMALIZATION,
  CLASS_REDUCTION,
  CLASS_ELEMENTWISE,
  CLASS_EMBEDDING,
  CLASS_OPTIMIZER,
  CLASS_COPY,
  CLASS_COMMUNICATION,
  CLASS_OTHER,
  CLASS_COUNT
} KernelClass;

enum { MOST_CLASS_RULES = 1000 };

typedef struct {
  Pattern pattern;
  KernelClass class;
} ClassRule;

// All zeros is none, and so is NULL wherever they are only read.
typedef struct {
  Vec(ClassRule) list;
  Pool own_names, patterns;
} ClassRules;

// A built-in name, in any letter case, stands for that class.
bool class_rules_add(ClassRules *rules, const char *regex, const char *class, Error *error);
void class_rules_free(ClassRules *rules);

size_t class_count(const ClassRules *rules);
// It lasts as long as the rules, at one address.
const char *class_name(const ClassRules *rules, KernelClass class);
// In any letter case.
bool class_find(const ClassRules *rules, Slice name, KernelClass *class);
