// The layer of a source that unpacks the outer one.
#pragma once

#include "parsers/input/codec.h"
#include "parsers/input/source.h"

// The codec that the first CODEC_MAGIC_BYTES call for, or NULL.
const Codec *codec_for(Slice head);
// Streams may follow one another, and plain text the last, as `cat a.gz b.zst c.json` gives.
Layer decoder_layer(void);
