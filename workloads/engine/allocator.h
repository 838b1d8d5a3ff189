// A caching allocator: a freed block waits for the next request of its size, so a steady step asks the
// device for nothing. The last freed is the first reused, while it is still in the cache.
#pragma once

#include "base/pool.h"
#include "workloads/engine/backend.h"

typedef struct Block {
  void *data;
  size_t bytes;
  uint32_t bin;
  int references;
  bool is_planned, is_pinned; // used by a step that is being recorded; set aside for its replays
  bool is_frozen;             // its values stay as they are until it is freed
  struct Block *packed;       // those values as the back end has rearranged them, or NULL
  struct Block *next_free;
} Block;

typedef struct {
  Backend *backend;
  Pool sizes;
  Vec(Block *) bins, all;
  int64_t allocated, reserved;
  size_t requests;
  bool is_planning;
} Allocator;

// With one reference.
Block *allocator_take(Allocator *allocator, size_t bytes);
void allocator_release(Allocator *allocator, Block *block);
// Ends planning: no block that was taken meanwhile is ever handed out again.
void allocator_pin_planned(Allocator *allocator);
void allocator_free(Allocator *allocator);
