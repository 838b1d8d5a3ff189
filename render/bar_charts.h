// The page's bar charts. They are HTML and not SVG, so that their text keeps its size on a narrow screen.
#pragma once

#include "model/table.h"

// A row of a <div class=bars> is a label, one or more tracks with their segments, and a figure after each.
void begin_track(Buffer *out);
// `colour` is a class of the style sheet, and `scale` is the time that would fill the track.
void add_segment(Buffer *out, const char *colour, double from, double length, double scale);
// The share may be BLANK.
void end_track(Buffer *out, const char *sign, double time, int64_t share);

// The first rows of timings that are sorted by wall_us.
void add_wall_chart(Buffer *out, const Table *timings);
// From the step time before to the step time after, by the rows of a diff.
void add_waterfall(Buffer *out, const Table *diff);
// The rows of `kernels --by class`.
void add_class_chart(Buffer *out, const Table *classes);
// The rows of `whatif` that gain something. False if there is none.
bool add_gain_chart(Buffer *out, const Table *whatif);
// The first rows of `path`, in the colours of their bounds.
void add_path_chart(Buffer *out, const Table *path);
