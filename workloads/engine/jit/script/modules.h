// A module's attributes, read off the lines of its __init__. Each is looked up only when a method uses it, so
// the rest of __init__ may be any Python.
#pragma once

#include "workloads/engine/jit/script/definitions.h"
#include "workloads/engine/jit/script/tree.h"

// An instance of a class in the file, or of one of torch.nn's layers.
typedef struct ScriptModule {
  const Token *class_name;
  const Token *header;    // the `class` in the file, or NULL for a layer
  const Token *arguments; // the bracket that opens its constructor's; NULL for the outermost module
  const struct ScriptModule *creator; // in whose __init__ those stand
  const char *path,
      *scope; // "block.fc" and "__module.block/__module.block.fc"; "" and NULL for the outermost
} ScriptModule;

// Free its arena.
typedef struct {
  Body file;
  Error *error;
  Arena arena; // of modules and expressions
  size_t lookups;
  unsigned depth;
} ModuleReader;

// Each search goes through the file, so their number is bounded.
bool count_lookup(ModuleReader *reader, const Token *at);

// These give NULL or false on failure.
const ScriptModule *module_attribute(ModuleReader *reader, const ScriptModule *module, const Token *name);
bool number_attribute(ModuleReader *reader, const ScriptModule *module, const Token *name, Literal *number);
// Where a constructor's argument starts, or NULL if it is not given. `keyword` may be empty.
const Token *find_argument(const ScriptModule *module, size_t position, Slice keyword);
// Leaves the number as it is if the argument is not given.
bool number_argument(ModuleReader *reader, const ScriptModule *module, size_t position, const char *keyword,
                     Literal *number);
// The module that nn.Sequential is given at that position.
const ScriptModule *module_argument(ModuleReader *reader, const ScriptModule *module, size_t position);
