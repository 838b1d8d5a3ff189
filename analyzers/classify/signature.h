// Takes a kernel's name apart as a C++ signature, mangled or not, whole or cut short.
#pragma once

#include "base/text.h"

// For "void at::native::reduce_kernel<512, MeanOps>(int)":
typedef struct {
  Slice qualified; // at::native::reduce_kernel
  Slice function;  // reduce_kernel
  Slice details;   // <512, MeanOps>(int)
} Signature;

// The slices point into the name, or into `spare` if it is mangled. For a name that is no signature this
// returns false, and the whole name is the function.
bool signature_parse(const char *name, Buffer *spare, Signature *signature);

bool is_identifier_character(char c);
// Takes the next identifier or number that is not a namespace off `rest`.
bool take_identifier(Slice *rest, Slice *identifier);
