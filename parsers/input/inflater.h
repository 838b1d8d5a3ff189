// Inflating gzip members. The build picks ISA-L or zlib to implement this.
#pragma once

#include "base/text.h"

typedef struct Inflater Inflater;

typedef enum { INFLATE_GOES_ON, INFLATE_MEMBER_ENDED, INFLATE_DAMAGED } InflateStatus;

extern const char INFLATER_NAME[];

Inflater *inflater_new(void);
void inflater_free(Inflater *inflater);
void inflater_start_member(Inflater *inflater);
// Advances `input` and `*out`. Both sides must be under 4 GiB.
InflateStatus inflater_run(Inflater *inflater, Slice *input, char **out, const char *out_end);
