// A block's threads are coroutines. Each warp runs as far as it can before the next one starts, and warps
// take turns to go first, so a missing barrier gives a wrong result every time.
#include "tests/cuda/emulator/emulator.h"

#include <setjmp.h>
#include <stdbool.h>
#include <ucontext.h>

enum {
  WARP = 32,
  MOST_THREADS = 1024,
  STACK_BYTES = (32 << 10) + 320
}; // an odd size spreads them in the cache

typedef enum { DONE, AT_SWAP, AT_BARRIER } Stop;

typedef struct {
  jmp_buf place; // far quicker than swapcontext, which calls the system
  bool exists;
  Stop stop;
  unsigned lane_mask;
  float offered, received;
} Thread;

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

static Thread threads[MOST_THREADS], *current;
static jmp_buf scheduler;
static Work *body;
static void *body_arguments;

static void stop_at(Stop stop) {
  current->stop = stop;
  if (!_setjmp(current->place))
    _longjmp(scheduler, 1);
}

void wait_for_block(void) {
  stop_at(AT_BARRIER);
}

float swap_in_warp(float value, unsigned lane_mask) {
  current->offered = value;
  current->lane_mask = lane_mask;
  stop_at(AT_SWAP);
  return current->received;
}

static void run_bodies(void) {
  for (;;) {
    body(body_arguments);
    stop_at(DONE);
  }
}

static void start_thread(unsigned index) {
  static _Alignas(64) char stacks[MOST_THREADS][STACK_BYTES];
  ucontext_t context;
  RULE(getcontext(&context) == 0);
  context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
  makecontext(&context, run_bodies, 0);
  current->exists = true;
  setcontext(&context);
}

static Stop resume(unsigned index) {
  current = &threads[index];
  threadIdx = (uint3){index % blockDim.x, index / blockDim.x, 0};
  if (_setjmp(scheduler))
    return current->stop;
  if (!current->exists)
    start_thread(index);
  _longjmp(current->place, 1);
}

// Up to a barrier or the end. Stricter than a GPU: all of a warp's threads must stop at the same things.
static Stop run_warp(unsigned first, unsigned lanes) {
  for (Thread *warp = &threads[first];;) {
    Stop stop = resume(first);
    for (unsigned lane = 1; lane < lanes; lane++)
      RULE(resume(first + lane) == stop);
    if (stop != AT_SWAP)
      return stop;
    RULE(lanes == WARP);
    for (unsigned lane = 0; lane < WARP; lane++)
      warp[lane].received = warp[lane ^ warp[lane].lane_mask].offered;
  }
}

static void run_block(unsigned size, bool is_backwards) {
  unsigned warps = (size + WARP - 1) / WARP, waiting;
  do {
    waiting = 0;
    for (unsigned turn = 0; turn < warps; turn++) {
      unsigned first = (is_backwards ? warps - 1 - turn : turn) * WARP;
      waiting += run_warp(first, size - first < WARP ? size - first : WARP) == AT_BARRIER;
    }
    RULE(waiting == 0 || waiting == warps);
  } while (waiting > 0);
}

void run_grid(dim3 grid, dim3 block, Work *thread, void *arguments) {
  RULE(grid.x > 0 && grid.y == 1 && grid.z == 1 && block.z == 1);
  RULE(block.x * block.y > 0 && block.x * block.y <= MOST_THREADS);
  gridDim = grid;
  blockDim = block;
  body = thread;
  body_arguments = arguments;
  for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++)
    run_block(block.x * block.y, blockIdx.x % 2);
}
