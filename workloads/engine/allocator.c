#include "workloads/engine/allocator.h"

#include "workloads/engine/failure.h"

enum { GRAIN = 256, SLACK = 256 }; // kernels may read a vector past a tensor's end

static void note_change(Allocator *allocator, const Block *block, int64_t bytes) {
  allocator->allocated += bytes;
  traceprof_allocation((TraceprofAllocation){block->data, bytes, allocator->allocated, allocator->reserved,
                                             allocator->backend->device});
}

static void empty_cache(Allocator *allocator) {
  vec_each (bin, &allocator->bins) {
    for (Block *block = *bin; block; block = block->next_free) {
      if (block->data && !block->is_planned) {
        allocator->backend->release(allocator->backend, block->data, block->bytes + SLACK);
        allocator->reserved -= (int64_t)block->bytes;
        block->data = NULL;
      }
    }
  }
}

static void give_memory(Allocator *allocator, Block *block) {
  Backend *backend = allocator->backend;
  if (!(block->data = backend->allocate(backend, block->bytes + SLACK))) {
    empty_cache(allocator);
    block->data = backend->allocate(backend, block->bytes + SLACK);
  }
  if (!block->data)
    engine_fail("out of memory on %s: a tensor needs %.1f MiB, and %.1f MiB are in use; choose smaller "
                "sizes, such as train.batch_size",
                backend->name, (double)block->bytes / (1 << 20), (double)allocator->allocated / (1 << 20));
  allocator->reserved += (int64_t)block->bytes;
}

Block *allocator_take(Allocator *allocator, size_t bytes) {
  bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
  uint32_t bin = pool_intern(&allocator->sizes, &bytes, sizeof bytes);
  vec_extend(&allocator->bins, bin + 1, NULL);
  Block *block = allocator->bins.items[bin];
  if (block) {
    allocator->bins.items[bin] = block->next_free;
  } else {
    block = NEW_ARRAY(Block, 1);
    *block = (Block){.bytes = bytes, .bin = bin};
    vec_push(&allocator->all, block);
  }
  if (!block->data)
    give_memory(allocator, block);
  block->references = 1;
  block->is_planned |= allocator->is_planning;
  allocator->requests++;
  note_change(allocator, block, (int64_t)bytes);
  return block;
}

void allocator_release(Allocator *allocator, Block *block) {
  if (--block->references > 0 || block->is_pinned)
    return;
  if (block->packed)
    allocator_release(allocator, block->packed);
  block->packed = NULL;
  block->is_frozen = false;
  block->next_free = allocator->bins.items[block->bin];
  allocator->bins.items[block->bin] = block;
  note_change(allocator, block, -(int64_t)block->bytes);
}

void allocator_pin_planned(Allocator *allocator) {
  allocator->is_planning = false;
  vec_each (bin, &allocator->bins) {
    for (Block **link = bin; *link;) {
      if ((*link)->is_planned) {
        note_change(allocator, *link, (int64_t)(*link)->bytes);
        *link = (*link)->next_free;
      } else {
        link = &(*link)->next_free;
      }
    }
  }
  vec_each (block, &allocator->all)
    (*block)->is_pinned = (*block)->is_planned;
}

void allocator_free(Allocator *allocator) {
  vec_each (block, &allocator->all) {
    if ((*block)->data)
      allocator->backend->release(allocator->backend, (*block)->data, (*block)->bytes + SLACK);
    free(*block);
  }
  vec_free(&allocator->all);
  vec_free(&allocator->bins);
  pool_free(&allocator->sizes);
}
