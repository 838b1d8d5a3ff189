// Each thread appends to a list of chunks of its own, and publishes how far it has got: no lock on that path.
#include "workloads/engine/profiler/records.h"

#include "workloads/engine/profiler/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  FIRST_CHUNK = 64 << 10,
  LARGE_CHUNK = 2 << 20,
  LONGEST_TEXT = 256 << 10,
  MOST_INPUTS = 256,
  MOST_VALUES = 64
};

typedef struct Chunk {
  _Atomic(struct Chunk *) next;
  atomic_size_t written;
  size_t capacity;
  _Alignas(Record) char bytes[];
} Chunk;

typedef struct Queue {
  struct Queue *next;
  int64_t thread;
  atomic_bool has_ended;
  // The recording thread's.
  Chunk *last;
  uint64_t next_id, open_frame;
  // The writer's.
  Chunk *first;
  size_t read;
} Queue;

unsigned traceprof_recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // for the two lists
static Queue *queues;
static Chunk *spare_chunks;
static atomic_size_t dropped;
static TraceprofDevice device_hooks;
static pthread_key_t thread_end;
static _Thread_local Queue *own_queue;

static inline uint64_t read_clock(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return (uint64_t)steady_nanoseconds();
#endif
}

// Readers tell what lies inside what by time alone, and a clock can give one value twice. So a thread's
// stamps are kept a nanosecond or more apart, which is less than it takes to record anything.
uint64_t traceprof_clock(void) {
  enum { LEAST_TICKS = 8 };
  static _Thread_local uint64_t last;
  uint64_t now = read_clock();
  return last = now > last + LEAST_TICKS ? now : last + LEAST_TICKS;
}

// A thread starts small; a busy one goes on in huge pages, as page faults would cost more than its records.
static Chunk *new_chunk(size_t size) {
  pthread_mutex_lock(&lock);
  Chunk *chunk = size == LARGE_CHUNK ? spare_chunks : NULL;
  spare_chunks = chunk ? atomic_load(&chunk->next) : spare_chunks;
  pthread_mutex_unlock(&lock);
  if (!chunk && (chunk = aligned_alloc(size, size)) && size == LARGE_CHUNK)
    madvise(chunk, size, MADV_HUGEPAGE);
  if (chunk)
    *chunk = (Chunk){.capacity = size - sizeof(Chunk)};
  return chunk;
}

static void retire_chunk(Chunk *chunk) {
  if (chunk->capacity + sizeof(Chunk) != LARGE_CHUNK) {
    free(chunk);
    return;
  }
  pthread_mutex_lock(&lock);
  atomic_store(&chunk->next, spare_chunks);
  spare_chunks = chunk;
  pthread_mutex_unlock(&lock);
}

void records_make_room(void) {
  Chunk *chunk = new_chunk(LARGE_CHUNK);
  if (chunk)
    retire_chunk(chunk);
}

static void end_queue(void *queue) {
  own_queue = NULL;
  atomic_store(&((Queue *)queue)->has_ended, true);
}

static void make_key(void) {
  pthread_key_create(&thread_end, end_queue);
}

static Queue *start_queue(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static uint64_t queue_count;
  Queue *queue = calloc(1, sizeof *queue);
  if (!queue || !(queue->first = queue->last = new_chunk(FIRST_CHUNK))) {
    free(queue);
    return NULL;
  }
  queue->thread = gettid();
  pthread_once(&once, make_key);
  pthread_setspecific(thread_end, queue);
  pthread_mutex_lock(&lock);
  queue->next_id = (queue_count++ << 36) + 1; // ids are unique across threads, and exact in a double
  queue->next = queues;
  queues = queue;
  pthread_mutex_unlock(&lock);
  return own_queue = queue;
}

static inline Queue *this_queue(void) {
  return own_queue ? own_queue : start_queue();
}

// Room for a record, which `publish` completes; or NULL.
static inline void *reserve(RecordType type, size_t size, uint64_t start, uint64_t end, uint64_t id) {
  Queue *queue = this_queue();
  size = (size + _Alignof(Record) - 1) & -_Alignof(Record);
  Chunk *chunk = queue ? queue->last : NULL;
  if (chunk && atomic_load_explicit(&chunk->written, memory_order_relaxed) + size > chunk->capacity &&
      (chunk = new_chunk(LARGE_CHUNK))) {
    atomic_store_explicit(&queue->last->next, chunk, memory_order_release);
    queue->last = chunk;
  }
  if (!chunk) {
    traceprof_add_dropped(1);
    return NULL;
  }
  Record *record = (Record *)(chunk->bytes + atomic_load_explicit(&chunk->written, memory_order_relaxed));
  *record = (Record){(uint32_t)size, type, start, end, id};
  return record;
}

static inline void publish(const Record *record) {
  Chunk *chunk = own_queue->last;
  atomic_store_explicit(&chunk->written, (size_t)((const char *)record - chunk->bytes) + record->size,
                        memory_order_release);
}

static char *put_text(void *out, const char *text, size_t length) {
  memcpy(out, text, length);
  ((char *)out)[length] = '\0';
  return (char *)out + length + 1;
}

TraceprofSpan traceprof_open(const void *subject, unsigned what, bool is_op) {
  Queue *queue = this_queue();
  if (!queue) {
    traceprof_add_dropped(1);
    return (TraceprofSpan){0};
  }
  uint64_t id = queue->next_id++;
  if (what == TRACEPROF_STACKS) { // a frame's span carries its parent's id, to restore when it ends
    uint64_t parent = queue->open_frame;
    queue->open_frame = id;
    return (TraceprofSpan){traceprof_clock(), parent, subject};
  }
  if (is_op && device_hooks.enter_op)
    device_hooks.enter_op(device_hooks.context, id);
  return (TraceprofSpan){traceprof_clock(), id, subject};
}

void traceprof_close_scope(TraceprofSpan span) {
  uint64_t end = traceprof_clock();
  size_t length = strnlen(span.subject, LONGEST_TEXT);
  Record *record = reserve(RECORD_SCOPE, sizeof *record + length + 1, span.start, end, span.id);
  if (record) {
    put_text(record + 1, span.subject, length);
    publish(record);
  }
}

static inline unsigned value_count(const TraceprofInput *input) {
  return input->form == TRACEPROF_NUMBER ? 1 : input->count < MOST_VALUES ? input->count : MOST_VALUES;
}

void traceprof_close_op(TraceprofSpan span, const TraceprofOp *op) {
  uint64_t end = traceprof_clock();
  if (device_hooks.leave_op)
    device_hooks.leave_op(device_hooks.context);
  unsigned count = op && traceprof_records(TRACEPROF_SHAPES)
                       ? op->input_count < MOST_INPUTS ? op->input_count : MOST_INPUTS
                       : 0;
  size_t size = sizeof(OpRecord);
  for (unsigned i = 0; i < count; i++)
    size += sizeof(InputRecord) + value_count(&op->inputs[i]) * sizeof(int64_t);
  OpRecord *record = reserve(RECORD_OP, size, span.start, end, span.id);
  if (!record)
    return;
  *record = (OpRecord){record->head, span.subject, op ? op->sequence : 0, count, op && op->is_backward};
  InputRecord *out = (InputRecord *)(record + 1);
  for (unsigned i = 0; i < count; i++) {
    const TraceprofInput *input = &op->inputs[i];
    *out = (InputRecord){input->type ? input->type : "", input->form, value_count(input)};
    int64_t *values = (int64_t *)(out + 1);
    if (input->form == TRACEPROF_NUMBER)
      memcpy(values, &input->number, sizeof input->number);
    for (unsigned value = 0; value < out->count && input->form != TRACEPROF_NUMBER; value++)
      values[value] = input->values[value];
    out = (InputRecord *)(values + out->count);
  }
  publish(&record->head);
}

void traceprof_close_frame(TraceprofSpan span, int module_number) {
  FrameRecord *record =
      reserve(RECORD_FRAME, sizeof *record, span.start, traceprof_clock(), own_queue->open_frame);
  own_queue->open_frame = span.id;
  if (record) {
    *record = (FrameRecord){record->head, span.subject, span.id, module_number};
    publish(&record->head);
  }
}

void traceprof_add_allocation(const TraceprofAllocation *allocation) {
  uint64_t now = traceprof_clock();
  AllocationRecord *record = reserve(RECORD_ALLOCATION, sizeof *record, now, now, 0);
  if (record) {
    record->allocation = *allocation;
    publish(&record->head);
  }
}

void traceprof_add_device_event(const TraceprofDeviceEvent *event) {
  const char *args = event->more_args ? event->more_args : "";
  size_t name_length = strnlen(event->name, LONGEST_TEXT), args_length = strnlen(args, LONGEST_TEXT);
  DeviceRecord *record = reserve(RECORD_DEVICE, sizeof *record + name_length + args_length + 2, event->start,
                                 event->end, event->external_id);
  if (record) {
    *record = (DeviceRecord){record->head, event->category, event->thread, event->correlation, event->device};
    put_text(put_text(record + 1, event->name, name_length), args, args_length);
    publish(&record->head);
  }
}

void traceprof_add_dropped(size_t count) {
  atomic_fetch_add(&dropped, count);
}

size_t records_take_dropped(void) {
  return atomic_exchange(&dropped, 0);
}

void records_set_device(TraceprofDevice device) {
  // Other threads may still be closing ops of the last profiler, so hooks that stay the same are not written.
  if (device.enter_op != device_hooks.enter_op || device.leave_op != device_hooks.leave_op ||
      device.context != device_hooks.context)
    device_hooks = device;
}

static void drain_queue(Queue *queue, void (*visit)(void *context, int64_t thread, const Record *record),
                        void *context) {
  for (;;) {
    Chunk *chunk = queue->first, *next = atomic_load_explicit(&chunk->next, memory_order_acquire);
    for (size_t end = atomic_load_explicit(&chunk->written, memory_order_acquire); queue->read < end;) {
      const Record *record = (const Record *)(chunk->bytes + queue->read);
      visit(context, queue->thread, record);
      queue->read += record->size;
    }
    if (!next)
      return;
    retire_chunk(chunk);
    queue->first = next;
    queue->read = 0;
  }
}

static void remove_queue(Queue *queue) {
  pthread_mutex_lock(&lock);
  Queue **link = &queues;
  while (*link != queue)
    link = &(*link)->next;
  *link = queue->next;
  pthread_mutex_unlock(&lock);
  retire_chunk(queue->first);
  free(queue);
}

void records_drain(void (*visit)(void *context, int64_t thread, const Record *record), void *context) {
  pthread_mutex_lock(&lock);
  Queue *queue = queues;
  pthread_mutex_unlock(&lock);
  for (Queue *next; queue; queue = next) {
    next = queue->next;
    bool has_ended = atomic_load(&queue->has_ended);
    drain_queue(queue, visit, context);
    if (has_ended)
      remove_queue(queue);
  }
}
