#include "parsers/input/codec.h"

#define ZLIB_CONST
#include <zlib.h>

const char INFLATER_NAME[] = "zlib";

static void *start(void *context) {
  enum { GZIP_ONLY = 16 };
  z_stream *stream = context ? context : NEW_ZEROED(z_stream, 1);
  if ((context ? inflateReset(stream) : inflateInit2(stream, MAX_WBITS + GZIP_ONLY)) != Z_OK)
    memory_exhausted();
  return stream;
}

static void release(void *stream) {
  inflateEnd(stream);
  free(stream);
}

static DecodeStatus run(void *context, Slice *input, char **out, const char *out_end) {
  z_stream *stream = context;
  stream->next_in = (const Bytef *)input->begin;
  stream->avail_in = (uInt)slice_length(*input);
  stream->next_out = (Bytef *)*out;
  stream->avail_out = (uInt)(out_end - *out);
  int status = inflate(stream, Z_NO_FLUSH);
  input->begin = (const char *)stream->next_in;
  *out = (char *)stream->next_out;
  if (status == Z_MEM_ERROR)
    memory_exhausted();
  if (status == Z_STREAM_END)
    return DECODE_STREAM_ENDED;
  return status == Z_OK || status == Z_BUF_ERROR ? DECODE_GOES_ON : DECODE_DAMAGED;
}

const Codec GZIP_CODEC = {"gzip", is_gzip, start, release, .run = run};
