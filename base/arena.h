// Many small allocations that never move and are freed together. All zeros is an empty arena.
#pragma once

#include "base/text.h"

typedef struct {
  Vec(char *) blocks;
  char *next;
  size_t left, total;
} Arena;

enum { ARENA_PADDING = 64 }; // bytes that a vector may read past the end of a copy

// A terminated copy of the bytes, aligned for any integer.
const char *arena_copy(Arena *arena, Slice bytes);
// A copy of the text, or NULL for NULL.
const char *arena_text(Arena *arena, const char *text);
void arena_free(Arena *arena);
