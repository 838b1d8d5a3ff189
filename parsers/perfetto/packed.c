#include "parsers/perfetto/packed.h"

#include "model/limits.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP_BYTES = 64 << 10 };

bool unpack_zlib(Slice packed, Buffer *out) {
  z_stream stream = {.next_in = (const Bytef *)packed.begin, .avail_in = (uInt)slice_length(packed)};
  int status = inflateInit(&stream);
  while (status == Z_OK && out->count <= LIMIT_EVENT_BYTES) {
    vec_reserve(out, out->count + STEP_BYTES);
    stream.next_out = (Bytef *)out->items + out->count;
    stream.avail_out = STEP_BYTES;
    status = inflate(&stream, Z_NO_FLUSH);
    out->count = stream.total_out;
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

bool unpack_zstd(Slice packed, Buffer *out) {
  ZSTD_DCtx *stream = ZSTD_createDCtx();
  if (!stream)
    memory_exhausted();
  ZSTD_inBuffer input = {packed.begin, slice_length(packed), 0};
  size_t status = 1;
  for (bool goes_on = true; goes_on && out->count <= LIMIT_EVENT_BYTES;) {
    vec_reserve(out, out->count + STEP_BYTES);
    ZSTD_outBuffer output = {out->items + out->count, STEP_BYTES, 0};
    status = ZSTD_decompressStream(stream, &output, &input);
    out->count += output.pos;
    goes_on = !ZSTD_isError(status) && (input.pos < input.size || (status != 0 && output.pos == output.size));
  }
  ZSTD_freeDCtx(stream);
  return status == 0;
}
