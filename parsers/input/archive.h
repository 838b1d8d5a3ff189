// The files in a tar or zip archive, one after another. Nothing is written to disk.
#pragma once

#include "parsers/input/source.h"

typedef struct Archive Archive;

typedef enum { ARCHIVE_AT_FILE, ARCHIVE_AT_END, ARCHIVE_IS_CUT, ARCHIVE_IS_BAD } ArchiveStep;

bool is_tar(Slice head);
bool is_zip(Slice head);

// The source stays the caller's.
Archive *archive_open(Source *source);
void archive_close(Archive *archive);
// Moves to the next plain file that is not hidden. `path` lasts until the next call. Only ARCHIVE_IS_BAD sets
// `error`.
ArchiveStep archive_next(Archive *archive, const char **path, Error *error);
// Opens the file that it is at. Close `file` before the next step, even if this fails.
bool archive_open_file(Archive *archive, Source *file, Error *error);
// The bytes of the archive that lie before the end of that file.
uint64_t archive_bytes_passed(const Archive *archive);
