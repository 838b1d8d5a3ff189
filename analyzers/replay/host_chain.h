// What the host is doing at each moment. The threads that drive the work take turns, as the step's thread and
// the backward thread do, so they make one chain.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/sort.h"

// A search among a span's ancestors looks at no more than these, so that deep nesting cannot make it
// quadratic.
enum { MOST_ANCESTORS = 100 };

// Piece i lasts from `starts[i]` to `starts[i + 1]`. They begin with the trace, and end with its last span.
typedef struct {
  Vec(int64_t) starts; // one more than there are pieces
  Rows spans;          // for each piece: the open row of `Trace.host` that started last, or NONE
  bool *drives;        // by thread
} HostChain;

const HostChain *timeline_host_chain(Timeline *timeline);

static inline int64_t chain_end(const HostChain *chain) {
  return vec_last(&chain->starts);
}

// The piece that holds the time; the count of pieces if it is after all. `hint` speeds up a series of calls.
size_t chain_piece_at(const HostChain *chain, int64_t time, size_t *hint);

typedef struct {
  int64_t from, to;
  uint32_t span;
} Piece;

// Takes the first piece, or the part of it that is there, off the time from `*from` to `to`. False once that
// is empty.
bool chain_take_piece(const HostChain *chain, int64_t *from, int64_t to, size_t *hint, Piece *piece);
