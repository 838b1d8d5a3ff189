// SQLite opens files by name, and a pipe's copy or an archive's member has none. This is a file system for
// SQLite whose files are sources.
#pragma once

#include "parsers/input/source.h"

#include <sqlite3.h>

// As sqlite3_open, read-only and for one thread. The source must be seekable.
int source_files_open(Source *source, sqlite3 **connection);
