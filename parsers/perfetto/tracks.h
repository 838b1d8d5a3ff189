// The tracks of a Perfetto trace, and the threads that they become.
#pragma once

#include "parsers/protobuf/wire.h"
#include "parsers/rocprof/records.h"

typedef struct {
  uint64_t uuid, parent;
  int64_t pid, tid; // or BLANK
  uint32_t name;    // from builder_text
  uint32_t thread;  // NONE until it is used

  // The spans that wait for their ends: PyTorch's, from `first_open` on, and rocprofv3's.
  Vec(EventRef) open;
  size_t first_open;
  Vec(RocprofRecord) records;
} Track;

// All zeros is none.
typedef struct {
  Pool uuids;
  Vec(Track) list;
} Tracks;

// It lasts until the next call.
Track *tracks_find(Tracks *tracks, uint64_t uuid);
void tracks_describe(Tracks *tracks, const Field *descriptor, TraceBuilder *builder);
int64_t tracks_pid(const Tracks *tracks, const Track *track);

// A track that is no thread's has its uuid for a tid.
static inline int64_t track_tid(const Track *track) {
  return track->tid != BLANK ? track->tid : (int64_t)(track->uuid & INT64_MAX);
}

uint32_t tracks_thread(const Tracks *tracks, Track *track, TraceBuilder *builder);
// Leaves out the spans that are still open, and frees all.
void tracks_close(Tracks *tracks, TraceBuilder *builder);
