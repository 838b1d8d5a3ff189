// The input is cut into blocks. Any thread scans a block from a guessed event boundary; the blocks then go
// to the document in order, which checks each guess and reads the few bytes around the cuts.
#include "parsers/chrome/reader.h"

#include "base/parallel.h"
#include "parsers/chrome/document.h"

#include <pthread.h>

enum {
  BLOCK_BYTES = 256 << 10, // a block and its events stay in a core's own cache
  MOST_WORKERS = 16,       // more would only wait for the document
  SPARE_BLOCKS = 6,        // let a stream's reader run ahead
};

typedef enum { FREE, BUSY, FILLED, SCANNED } BlockState;

typedef struct {
  BlockState state;
  uint64_t number;
  size_t last_worker;
  char *bytes;
  Piece piece;
  Scanner scanner;
} Block;

typedef struct {
  Source *source;
  size_t block_bytes;
  Document document;

  pthread_mutex_t lock; // guards all below, but not a BUSY block's contents
  pthread_cond_t changed;
  Block *blocks;
  size_t block_count;
  uint64_t next_to_fill, next_to_add;
  uint64_t total; // the number of blocks, once a short one has been read
  bool failed;
  Error *error;
} Reading;

static bool fill(Reading *reading, Block *block, Error *error) {
  if (!block->bytes)
    block->bytes = NEW_ARRAY(char, reading->block_bytes + SCAN_PADDING);
  size_t length = 0;
  Source *source = reading->source;
  bool filled = source->is_seekable ? source_read_at(source, block->number * reading->block_bytes,
                                                     block->bytes, reading->block_bytes, &length, error)
                                    : source_read(source, block->bytes, reading->block_bytes, &length, error);
  memset(block->bytes + length, 0, SCAN_PADDING);
  block->piece = (Piece){.text = {block->bytes, block->bytes + length}, .batch = &block->scanner.batch};
  return filled;
}

static void scan(const Reading *reading, Block *block) {
  Piece *piece = &block->piece;
  scanner_begin(&block->scanner, piece->text, block->number * reading->block_bytes);
  piece->scanned.begin = piece->scanned.end = scanner_guess_start(&block->scanner);
  if (piece->scanned.begin)
    scanner_read(&block->scanner, &piece->scanned.end, piece->text.end, false);
}

static Block *block_to_add(Reading *reading) {
  for (Block *block = reading->blocks; block < reading->blocks + reading->block_count; block++)
    if (block->state == SCANNED && block->number == reading->next_to_add)
      return block;
  return NULL;
}

static Block *block_to_scan(Reading *reading) {
  Block *first = NULL;
  for (Block *block = reading->blocks; block < reading->blocks + reading->block_count; block++)
    if (block->state == FILLED && (!first || block->number < first->number))
      first = block;
  return first;
}

// Prefers a block that is still in this worker's cache.
static Block *block_to_fill(Reading *reading, size_t worker) {
  Block *chosen = NULL;
  if (reading->next_to_fill >= reading->total)
    return NULL;
  for (Block *block = reading->blocks; block < reading->blocks + reading->block_count; block++) {
    if (block->state == FREE && block->bytes && block->last_worker == worker)
      return block;
    if (block->state == FREE && (!chosen || (chosen->bytes && !block->bytes)))
      chosen = block;
  }
  return chosen;
}

// Worker 0 alone reads a stream, and does so before all else, since inflating is the slowest stage.
static Block *choose_block(Reading *reading, size_t worker, bool is_alone) {
  bool reads_stream = !reading->source->is_seekable && worker == 0;
  Block *block = reads_stream && !is_alone ? block_to_fill(reading, worker) : NULL;
  if (!block)
    block = block_to_add(reading);
  if (!block)
    block = block_to_scan(reading);
  if (!block && (reads_stream || reading->source->is_seekable))
    block = block_to_fill(reading, worker);
  return block;
}

// Takes a block through its next stage, with the lock released meanwhile.
static void advance(Reading *reading, Block *block, size_t worker) {
  BlockState state = block->state, next = state == SCANNED ? FREE : SCANNED;
  if (state == FREE) {
    block->number = reading->next_to_fill++;
    block->last_worker = worker;
    next = reading->source->is_seekable ? SCANNED : FILLED;
  }
  block->state = BUSY;
  pthread_mutex_unlock(&reading->lock);

  Error error;
  bool succeeded = state != FREE || fill(reading, block, &error);
  if (succeeded && next == SCANNED)
    scan(reading, block);
  if (state == SCANNED)
    succeeded = document_add(&reading->document, block->piece, &error);

  pthread_mutex_lock(&reading->lock);
  if (state == FREE && slice_length(block->piece.text) < reading->block_bytes &&
      block->number < reading->total)
    reading->total = block->number + 1;
  reading->next_to_add += state == SCANNED;
  block->state = next;
  if (!succeeded && !reading->failed)
    *reading->error = error;
  reading->failed |= !succeeded;
  pthread_cond_broadcast(&reading->changed);
}

static void work(void *context, size_t worker) {
  Reading *reading = context;
  pthread_mutex_lock(&reading->lock);
  while (!reading->failed && reading->next_to_add < reading->total) {
    Block *block = choose_block(reading, worker, reading->block_count == 1);
    if (block)
      advance(reading, block, worker);
    else
      pthread_cond_wait(&reading->changed, &reading->lock);
  }
  pthread_mutex_unlock(&reading->lock);
}

bool chrome_read_with(Source *source, TraceBuilder *builder, MatchEvents *match_events, size_t block_bytes,
                      Error *error) {
  Reading reading = {.source = source,
                     .block_bytes = block_bytes,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .total = UINT64_MAX,
                     .error = error};
  // A worker pays for itself only with a few blocks to scan.
  Slice head = {0};
  if (!source->is_seekable && !source_peek(source, reading.block_bytes, &head, error))
    return false;
  size_t workers = min_size(builder->recipient->threads, MOST_WORKERS);
  if (source->is_seekable)
    workers = min_size(workers, 1 + source->size / reading.block_bytes / 2);
  else if (slice_length(head) < reading.block_bytes)
    workers = 1;

  reading.block_count = workers == 1 ? 1 : 2 * workers + (source->is_seekable ? 0 : SPARE_BLOCKS);
  reading.blocks = NEW_ZEROED(Block, reading.block_count);
  for (size_t i = 0; i < reading.block_count; i++)
    scanner_init(&reading.blocks[i].scanner, builder->needs, match_events);
  document_init(&reading.document, builder, match_events);
  parallel_for((unsigned)workers, workers, work, &reading);
  for (size_t i = 0; i < reading.block_count; i++) {
    free(reading.blocks[i].bytes);
    scanner_free(&reading.blocks[i].scanner);
  }
  free(reading.blocks);
  bool succeeded = !reading.failed && document_end(&reading.document, source->was_cut, error);
  document_free(&reading.document);
  return succeeded;
}

bool chrome_read(Source *source, TraceBuilder *builder, Error *error) {
  return chrome_read_with(source, builder, matcher_chosen().match_events, BLOCK_BYTES, error);
}
