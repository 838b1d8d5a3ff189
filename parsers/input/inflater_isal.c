#include "parsers/input/inflater.h"

#include <isa-l/igzip_lib.h>

struct Inflater {
  struct inflate_state state;
  // isal_inflate forgets its place in a header that comes in pieces, so the header is read apart.
  struct isal_gzip_header header;
  bool header_is_read;
};

const char INFLATER_NAME[] = "ISA-L";

Inflater *inflater_new(void) {
  return NEW_ARRAY(Inflater, 1);
}

void inflater_free(Inflater *inflater) {
  free(inflater);
}

void inflater_start_member(Inflater *inflater) {
  isal_inflate_init(&inflater->state);
  inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
  isal_gzip_header_init(&inflater->header);
  inflater->header_is_read = false;
}

InflateStatus inflater_run(Inflater *inflater, Slice *input, char **out, const char *out_end) {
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
    return INFLATE_DAMAGED;
  return state->block_state == ISAL_BLOCK_FINISH ? INFLATE_MEMBER_ENDED : INFLATE_GOES_ON;
}
