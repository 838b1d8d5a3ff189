// Reads a Python pickle as plain data: dicts, lists, tuples and scalars. Nothing is ever imported or called,
// and a pickle that asks for that is refused. Values that the pickle shares stay shared.
#pragma once

#include "base/pool.h"
#include "base/sort.h"
#include "parsers/input/source.h"

// An index into `Pickle.objects`. 0 is None, which also stands for what is missing.
typedef uint32_t Value;

typedef enum { PICKLED_OTHER, PICKLED_INTEGER, PICKLED_TEXT, PICKLED_LIST, PICKLED_DICT } PickledType;

typedef struct {
  PickledType type; // tuples and sets are lists
  uint32_t count;   // of `items`
  union {
    int64_t integer;
    uint32_t text;
    Value *items; // of a dict, keys and values in turn
  };
} Pickled;

typedef struct {
  Vec(Pickled) objects;
  Pool texts;
  Vec(Value) text_values; // equal texts are one value
  Value root;
} Pickle;

typedef struct {
  const Value *items;
  size_t count;
} Values;

bool pickle_recognizes(Slice head);
// Free the pickle even if this fails.
bool pickle_read(Source *source, Pickle *pickle, Error *error);
void pickle_free(Pickle *pickle);

// Each of these gives nothing for a value of another type: None, no items, BLANK or "".
Value pickle_member(const Pickle *pickle, Value dict, Value key);
Values pickle_items(const Pickle *pickle, Value list);
int64_t pickle_integer(const Pickle *pickle, Value value);
Slice pickle_text(const Pickle *pickle, Value value);
// The value that is this text, to compare others with. NONE if the pickle has no such text.
Value pickle_find_text(const Pickle *pickle, const char *text);
