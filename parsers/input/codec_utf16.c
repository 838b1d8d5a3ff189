// UTF-16 with a byte order mark, as PowerShell and Excel write it, to UTF-8.
#include "base/number.h"
#include "parsers/input/codec.h"

#include <errno.h>
#include <iconv.h>

// A read may end inside a character, so the text waits here.
typedef struct {
  iconv_t converter;
  char text[64 << 10];
  size_t length, taken;
} Converter;

static bool recognizes(Slice head) {
  return slice_starts_with(head, "\xFF\xFE") || slice_starts_with(head, "\xFE\xFF");
}

static void *start(void *state) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return NULL;
  state = NEW_ZEROED(Converter, 1);
  ((Converter *)state)->converter = converter;
  return state;
}

static void release(void *state) {
  iconv_close(((Converter *)state)->converter);
  free(state);
}

static DecodeStatus run(void *context, Slice *input, char **out, const char *out_end) {
  Converter *state = context;
  if (state->taken == state->length) {
    char *next = state->text;
    size_t left = slice_length(*input), room = sizeof state->text;
    if (iconv(state->converter, (char **)&input->begin, &left, &next, &room) == (size_t)-1 && errno == EILSEQ)
      return DECODE_DAMAGED;
    state->length = (size_t)(next - state->text);
    state->taken = 0;
  }
  size_t length = min_size(state->length - state->taken, (size_t)(out_end - *out));
  *out = mempcpy(*out, state->text + state->taken, length);
  state->taken += length;
  return DECODE_GOES_ON;
}

const Codec UTF16_CODEC = {"UTF-16", recognizes, start, release, run, .has_no_end_mark = true};
