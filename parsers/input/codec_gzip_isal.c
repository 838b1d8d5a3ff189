#include "parsers/input/codec.h"

#include <isa-l/igzip_lib.h>

typedef struct {
  struct inflate_state state;
  // isal_inflate forgets its place in a header that comes in pieces, so the header is read apart.
  struct isal_gzip_header header;
  bool header_is_read;
} Inflater;

const char INFLATER_NAME[] = "ISA-L";

static void *start(void *context) {
  Inflater *inflater = context ? context : NEW_ARRAY(Inflater, 1);
  isal_inflate_init(&inflater->state);
  inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
  isal_gzip_header_init(&inflater->header);
  inflater->header_is_read = false;
  return inflater;
}

static DecodeStatus run(void *context, Slice *input, char **out, const char *out_end) {
  Inflater *inflater = context;
  struct inflate_state *state = &inflater->state;
  state->next_in = (uint8_t *)input->begin;
  state->avail_in = (uint32_t)slice_length(*input);
  state->next_out = (uint8_t *)*out;
  state->avail_out = (uint32_t)(out_end - *out);
  int status =
      inflater->header_is_read ? isal_inflate(state) : isal_read_gzip_header(state, &inflater->header);
  inflater->header_is_read |= status == ISAL_DECOMP_OK;
  input->begin = (const char *)state->next_in;
  *out = (char *)state->next_out;
  if (status < 0)
    return DECODE_DAMAGED;
  return state->block_state == ISAL_BLOCK_FINISH ? DECODE_STREAM_ENDED : DECODE_GOES_ON;
}

const Codec GZIP_CODEC = {"gzip", is_gzip, start, free, .run = run};
