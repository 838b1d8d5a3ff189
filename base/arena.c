#include "base/arena.h"

#include "base/number.h"

enum { ALIGNMENT = 8, FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20 };

const char *arena_copy(Arena *arena, Slice bytes) {
  size_t length = slice_length(bytes), size = (length + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
  if (size > arena->left) {
    arena->left = max_size(size, min_size(arena->total + FIRST_BLOCK, LARGEST_BLOCK));
    arena->next = NEW_ARRAY(char, arena->left + ARENA_PADDING);
    vec_push(&arena->blocks, arena->next);
  }
  char *copy = memcpy(arena->next, bytes.begin, length);
  copy[length] = '\0';
  arena->next += size;
  arena->left -= size;
  arena->total += size;
  return copy;
}

const char *arena_text(Arena *arena, const char *text) {
  return text ? arena_copy(arena, slice_of(text)) : NULL;
}

void arena_free(Arena *arena) {
  vec_each (block, &arena->blocks)
    free(*block);
  vec_free(&arena->blocks);
  *arena = (Arena){0};
}
