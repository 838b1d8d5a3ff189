// Allocation that does not return on failure, and growing arrays. Release everything with free().
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Called, on any thread, when memory runs out. It must not return. The default aborts.
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
// Like realloc: new bytes are not cleared.
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
// Gives back what a large block holds beyond these items, such as the rest of its last huge page.
void *memory_trim(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
// Resizes to at least `needed` items, geometrically, and updates `capacity`.
void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

#define NEW_ZEROED(Type, count) ((Type *)memory_zeroed((count), sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)memory_resize(NULL, (count), sizeof(Type)))

// A growing array; all zeros is an empty one. The macros evaluate `vec` more than once.
#define Vec(Type)           \
  struct {                  \
    Type *items;            \
    size_t count, capacity; \
  }

#define vec_reserve(vec, needed)                                                                            \
  ((needed) > (vec)->capacity || !(vec)->items                                                              \
       ? (void)((vec)->items = memory_grow((vec)->items, &(vec)->capacity, (needed), sizeof *(vec)->items)) \
       : (void)0)
#define vec_push(vec, ...) \
  (vec_reserve(vec, (vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define vec_each(item, vec) \
  for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)
// Lengthens the array to `length` items, if it is shorter, with copies of a value.
#define vec_extend(vec, length, ...)                         \
  for (vec_reserve(vec, (length)); (vec)->count < (length);) \
  vec_push(vec, __VA_ARGS__)
