#include "model/limits.h"
#include "parsers/input/codec.h"

#include <zstd.h>
#include <zstd_errors.h>

static bool recognizes(Slice head) {
  uint32_t magic = 0;
  if (slice_length(head) >= sizeof magic)
    memcpy(&magic, head.begin, sizeof magic);
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

// A context is ready for the next frame as soon as one has ended.
static void *start(void *state) {
  if (state)
    return state;
  ZSTD_DCtx *context = ZSTD_createDCtx();
  if (!context)
    memory_exhausted();
  ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LIMIT_WINDOW_BITS);
  return context;
}

static void release(void *state) {
  ZSTD_freeDCtx(state);
}

static DecodeStatus run(void *state, Slice *input, char **out, const char *out_end) {
  ZSTD_inBuffer from = {input->begin, slice_length(*input), 0};
  ZSTD_outBuffer to = {*out, (size_t)(out_end - *out), 0};
  size_t result = ZSTD_decompressStream(state, &to, &from);
  input->begin += from.pos;
  *out += to.pos;
  switch (ZSTD_getErrorCode(result)) {
  case ZSTD_error_no_error:
    return result == 0 ? DECODE_STREAM_ENDED : DECODE_GOES_ON;
  case ZSTD_error_memory_allocation:
    memory_exhausted();
  case ZSTD_error_frameParameter_windowTooLarge:
    return DECODE_WINDOW_TOO_LARGE;
  default:
    return DECODE_DAMAGED;
  }
}

const Codec ZSTD_CODEC = {"zstd", recognizes, start, release, .run = run};
