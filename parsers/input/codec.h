// One way of packing bytes, such as gzip, behind one interface.
#pragma once

#include "base/text.h"

typedef enum {
  DECODE_GOES_ON,
  DECODE_STREAM_ENDED, // another may follow
  DECODE_DAMAGED,
  DECODE_WINDOW_TOO_LARGE,
} DecodeStatus;

typedef struct {
  const char *name;
  bool (*recognizes)(Slice head);
  // Readies `state` for a stream, or makes one if it is NULL. Returns NULL if this system cannot decode it.
  void *(*start)(void *state);
  void (*release)(void *state);
  // Advances `input` and `*out`. Both sides must be under 4 GiB.
  DecodeStatus (*run)(void *state, Slice *input, char **out, const char *out_end);
  bool has_no_end_mark;
} Codec;

enum { CODEC_MAGIC_BYTES = 6 };

extern const Codec GZIP_CODEC, ZSTD_CODEC, XZ_CODEC, UTF16_CODEC;
// The library behind GZIP_CODEC, which the build picks.
extern const char INFLATER_NAME[];

static inline bool is_gzip(Slice head) {
  return slice_starts_with(head, "\x1F\x8B");
}
