// Walks through a JSON document of any size, one token at a time. At the first fault every call returns
// false or nothing, so a caller's loops just end.
#pragma once

#include "parsers/input/window.h"

typedef struct {
  Window window;
  bool is_cut, is_damaged;
  Slice key;   // the last one; it lasts until the walk goes on
  Buffer text; // what walk_text gave
} JsonWalk;

static inline bool walk_is_sound(const JsonWalk *walk) {
  return !walk->is_cut && !walk->is_damaged;
}

// Goes into an object ('{') or an array ('['). Any other value is skipped, and gives false.
bool walk_enter(JsonWalk *walk, char bracket);
// Each of these two stops before a value, which must then be taken. False after leaving the container.
bool walk_member(JsonWalk *walk);
bool walk_item(JsonWalk *walk);
// Whether anything but white space is left.
bool walk_has_more(JsonWalk *walk);

void walk_skip(JsonWalk *walk);
// BLANK for any other value.
int64_t walk_integer(JsonWalk *walk);
Slice walk_text(JsonWalk *walk);
void walk_free(JsonWalk *walk);
