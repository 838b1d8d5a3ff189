// NVIDIA's shared libraries are loaded when they are needed, so that the program starts without them.
//
// A file lists the functions that it calls as `#define FUNCTIONS(F) F(one) F(two)`. LIBRARY(FUNCTIONS) then
// gives it `api.one` and `api.two`, typed as in the library's header, and `load_api` to fill them in.
#pragma once

#include "base/error.h"

typedef struct {
  const char *name;
  void *pointer; // to the function pointer
} Symbol;

// Looks where the system's loader does, then in the CUDA toolkit. The library stays loaded.
bool library_load(const char *file, const Symbol *symbols, size_t count, Error *error);

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define LIBRARY_MEMBER(name) __typeof__(name) *name;
#define LIBRARY_SYMBOL(name) {#name, &api.name},
#define LIBRARY(FUNCTIONS)                                        \
  static struct { FUNCTIONS(LIBRARY_MEMBER) } api;                \
  static bool load_api(const char *file, Error *error) {          \
    const Symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};         \
    return library_load(file, symbols, COUNT_OF(symbols), error); \
  }
