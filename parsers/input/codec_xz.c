#include "model/limits.h"
#include "parsers/input/codec.h"

#include <lzma.h>

static bool recognizes(Slice head) {
  return slice_starts_with(head, "\3757zXZ");
}

static void *start(void *state) {
  lzma_stream *stream = state ? state : NEW_ZEROED(lzma_stream, 1);
  if (lzma_stream_decoder(stream, ((uint64_t)1 << LIMIT_WINDOW_BITS) + MIB, 0) != LZMA_OK)
    memory_exhausted();
  return stream;
}

static void release(void *state) {
  lzma_end(state);
  free(state);
}

static DecodeStatus run(void *state, Slice *input, char **out, const char *out_end) {
  lzma_stream *stream = state;
  stream->next_in = (const uint8_t *)input->begin;
  stream->avail_in = slice_length(*input);
  stream->next_out = (uint8_t *)*out;
  stream->avail_out = (size_t)(out_end - *out);
  lzma_ret status = lzma_code(stream, LZMA_RUN);
  input->begin = (const char *)stream->next_in;
  *out = (char *)stream->next_out;
  switch (status) {
  case LZMA_OK:
  case LZMA_BUF_ERROR:
    return DECODE_GOES_ON;
  case LZMA_STREAM_END:
    return DECODE_STREAM_ENDED;
  case LZMA_MEM_ERROR:
    memory_exhausted();
  case LZMA_MEMLIMIT_ERROR:
    return DECODE_WINDOW_TOO_LARGE;
  default:
    return DECODE_DAMAGED;
  }
}

const Codec XZ_CODEC = {"xz", recognizes, start, release, .run = run};
