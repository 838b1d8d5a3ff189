// Tells the traces among the files of a folder or an archive from all else that people keep there.
#pragma once

#include "parsers/formats.h"

typedef enum {
  FILE_IS_NO_TRACE,
  FILE_IS_TRACE,
  FILE_IS_SNAPSHOT, // of memory
  FILE_IS_ARCHIVE,
  FILE_IS_BROKEN_TRACE, // named as a trace, but empty, cut, damaged or a Git LFS pointer
  FILE_IS_BROKEN,       // the same, under a name that a trace may or may not have
} FileVerdict;

// Stands for tar and zip in an InputFormat. It reads nothing itself: each member has its own reader.
extern const Reader ARCHIVE_READER;

// Like detect_format, but it knows archives too.
bool detect_input(Source *source, InputFormat *format, Error *error);

// `source` is NULL if the file could not be opened. For a broken one, `error` says why.
FileVerdict judge_file(const char *path, Source *source, InputFormat *format, Error *error);
// Looks for a trace among an archive's first members, which uses the source up. FILE_IS_ARCHIVE means that
// there was none so far, but that the name says it is an archive and it goes on.
FileVerdict judge_archive(const char *path, Source *source);

// Whether a name is all but proof, so that the file need not be opened to be listed.
bool is_surely_trace_name(const char *path);
bool is_archive_name(const char *path);
