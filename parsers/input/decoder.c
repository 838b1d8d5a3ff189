#include "parsers/input/decoder.h"

#include "base/number.h"
#include "model/limits.h"

// The first read is short, since it may be only for a look at the first bytes.
enum { FIRST_RAW_BYTES = 4 << 10, RAW_BYTES = 128 << 10 };

typedef struct {
  const Codec *codec;
  void *state;
  bool in_stream, in_plain_text;
  Slice unread; // of `raw`
  bool raw_ended;
  char raw[RAW_BYTES];
} Decoder;

const Codec *codec_for(Slice head) {
  const Codec *const CODECS[] = {&GZIP_CODEC, &ZSTD_CODEC, &XZ_CODEC, &UTF16_CODEC};
  for (size_t i = 0; i < COUNT_OF(CODECS); i++)
    if (CODECS[i]->recognizes(head))
      return CODECS[i];
  return NULL;
}

// Makes `unread` long enough for a magic number or a character, unless the input ends.
static bool refill(Decoder *decoder, Source *outer, Error *error) {
  size_t kept = slice_length(decoder->unread), added;
  size_t wanted = (decoder->codec ? RAW_BYTES : FIRST_RAW_BYTES) - kept;
  if (kept >= CODEC_MAGIC_BYTES || decoder->raw_ended)
    return true;
  memmove(decoder->raw, decoder->unread.begin, kept);
  if (!source_read(outer, decoder->raw + kept, wanted, &added, error))
    return false;
  decoder->raw_ended = added < wanted;
  decoder->unread = (Slice){decoder->raw, decoder->raw + kept + added};
  return true;
}

static bool start_stream(Decoder *decoder, Error *error) {
  Slice *unread = &decoder->unread;
  if (*unread->begin == '\0') { // padding
    while (unread->begin < unread->end && *unread->begin == '\0')
      unread->begin++;
    return true;
  }
  const Codec *codec = codec_for(*unread);
  decoder->in_stream = codec;
  decoder->in_plain_text = !codec;
  if (!codec)
    return true;
  if (decoder->state && codec != decoder->codec) {
    decoder->codec->release(decoder->state);
    decoder->state = NULL;
  }
  decoder->codec = codec;
  decoder->state = codec->start(decoder->state);
  return decoder->state || fail(error, "this system cannot decode %s; save the file as UTF-8", codec->name);
}

static bool continue_stream(Decoder *decoder, Source *source, char **next, const char *end, Error *error) {
  const Codec *codec = decoder->codec;
  const char *read_before = decoder->unread.begin, *written_before = *next;
  DecodeStatus status = codec->run(decoder->state, &decoder->unread, next, end);
  if (status == DECODE_DAMAGED)
    return fail(error, "the %s data is damaged, so none of it can be trusted; copy or record it again",
                codec->name);
  if (status == DECODE_WINDOW_TOO_LARGE)
    return fail(error, "the %s data needs a window beyond the limit of %d MiB; unpack it first", codec->name,
                (1 << LIMIT_WINDOW_BITS) / MIB);
  bool is_starved = decoder->raw_ended && decoder->unread.begin == read_before && *next == written_before;
  decoder->in_stream = status == DECODE_GOES_ON && !is_starved;
  source->was_cut = status == DECODE_GOES_ON && is_starved &&
                    (!codec->has_no_end_mark || slice_length(decoder->unread) > 0);
  return true;
}

static bool read_decoded(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  Decoder *decoder = source->layer.state;
  char *next = out, *end = out + capacity;
  bool succeeded = true;
  while (next < end && !source->was_cut && succeeded && (succeeded = refill(decoder, source->outer, error))) {
    size_t at_hand = min_size(slice_length(decoder->unread), (size_t)(end - next));
    if (decoder->in_stream) {
      succeeded = continue_stream(decoder, source, &next, end, error);
    } else if (at_hand == 0) {
      source->was_cut = source->outer->was_cut;
      break;
    } else if (decoder->in_plain_text) {
      next = mempcpy(next, decoder->unread.begin, at_hand);
      decoder->unread.begin += at_hand;
    } else {
      succeeded = start_stream(decoder, error);
    }
  }
  *length = (size_t)(next - out);
  return succeeded;
}

static void release(void *state) {
  Decoder *decoder = state;
  if (decoder->state)
    decoder->codec->release(decoder->state);
  free(decoder);
}

Layer decoder_layer(void) {
  Decoder *decoder = NEW_ARRAY(Decoder, 1);
  memset(decoder, 0, offsetof(Decoder, raw));
  decoder->unread = (Slice){decoder->raw, decoder->raw};
  return (Layer){read_decoded, release, decoder};
}
