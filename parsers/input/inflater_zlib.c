#include "parsers/input/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

struct Inflater {
  z_stream stream;
};

const char INFLATER_NAME[] = "zlib";

Inflater *inflater_new(void) {
  enum { GZIP_ONLY = 16 };
  Inflater *inflater = NEW_ZEROED(Inflater, 1);
  if (inflateInit2(&inflater->stream, MAX_WBITS + GZIP_ONLY) != Z_OK)
    memory_exhausted();
  return inflater;
}

void inflater_free(Inflater *inflater) {
  if (inflater)
    inflateEnd(&inflater->stream);
  free(inflater);
}

void inflater_start_member(Inflater *inflater) {
  inflateReset(&inflater->stream);
}

InflateStatus inflater_run(Inflater *inflater, Slice *input, char **out, const char *out_end) {
  z_stream *stream = &inflater->stream;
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
    return INFLATE_MEMBER_ENDED;
  return status == Z_OK || status == Z_BUF_ERROR ? INFLATE_GOES_ON : INFLATE_DAMAGED;
}
