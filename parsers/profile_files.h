// Profilers that save one profile as several files tell so only by their names. Such files are either the
// same profile in other formats, of which the best is read, or parts that are read into one trace.
#pragma once

#include "base/pool.h"

typedef struct {
  unsigned choice; // the format that is read; lower is better
  uint32_t seen;   // a bit for each ending that has been read
  uint32_t holder; // the caller's number for what takes the parts; NONE at first
  bool is_settled;
} Profile;

// All zeros is none.
typedef struct {
  Pool keys;
  Vec(Profile) list;
  Buffer key;
} Profiles;

// Tells of a file ahead of time. Where that cannot be done, as in an archive, the first format is the one
// read.
void profiles_note(Profiles *profiles, const char *path);
// Whether to read the file. If it is a part, `*whole` is its profile until the next call; else NULL.
bool profiles_choose(Profiles *profiles, const char *path, Profile **whole);
// Lets a better format stand in for a chosen file that could not be read. False if it can have none.
bool profiles_give_up(Profiles *profiles, const char *path);
// Whether some format of this file's profile has been chosen, and not given up.
bool profiles_have_read(Profiles *profiles, const char *path);
void profiles_free(Profiles *profiles);

bool are_parts_of_one_trace(const char *path, const char *other);
// Whether this is an Nsight Systems report that was recorded again after the export beside it was made.
bool is_report_with_stale_export(const char *path);
// The path without an ending such as ".gz".
Slice path_without_compression(const char *path);
