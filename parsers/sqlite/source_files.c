#include "parsers/sqlite/source_files.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
  sqlite3_file base;
  Source *source;
} SourceFile;

static int close_file(sqlite3_file *file) {
  (void)file;
  return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *out, int wanted, sqlite3_int64 offset) {
  size_t length;
  Error ignored;
  if (!source_read_at(((SourceFile *)file)->source, (uint64_t)offset, out, (size_t)wanted, &length, &ignored))
    return SQLITE_IOERR_READ;
  if (length == (size_t)wanted)
    return SQLITE_OK;
  memset(out, 0, (size_t)wanted); // the zeros that would fill half a page could pass for data
  return SQLITE_IOERR_SHORT_READ;
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
  *size = (sqlite3_int64)((SourceFile *)file)->source->size;
  return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument) {
  (void)file, (void)operation, (void)argument;
  return SQLITE_NOTFOUND;
}

// So SQLite takes no locks, and looks for no journal.
static int describe_device(sqlite3_file *file) {
  (void)file;
  return SQLITE_IOCAP_IMMUTABLE;
}

// A file's name is its source's address.
static int open_file(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags, int *out_flags) {
  static const sqlite3_io_methods METHODS = {.iVersion = 1,
                                             .xClose = close_file,
                                             .xRead = read_file,
                                             .xFileSize = measure_file,
                                             .xFileControl = control_file,
                                             .xDeviceCharacteristics = describe_device};
  (void)system;
  void *source = NULL;
  bool is_source = flags & SQLITE_OPEN_MAIN_DB && sscanf(name, "%p", &source) == 1;
  *(SourceFile *)file = (SourceFile){{is_source ? &METHODS : NULL}, source};
  if (out_flags)
    *out_flags = SQLITE_OPEN_READONLY;
  return is_source ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int keep_name(sqlite3_vfs *system, const char *name, int capacity, char *out) {
  (void)system;
  sqlite3_snprintf(capacity, out, "%s", name);
  return SQLITE_OK;
}

static sqlite3_vfs source_files;

static void register_source_files(void) {
  source_files = *sqlite3_vfs_find(NULL);
  source_files.zName = "tracecsv";
  source_files.szOsFile = sizeof(SourceFile);
  source_files.xOpen = open_file;
  source_files.xFullPathname = keep_name;
  sqlite3_vfs_register(&source_files, false);
}

int source_files_open(Source *source, sqlite3 **connection) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_source_files);
  char name[32];
  snprintf(name, sizeof name, "%p", (void *)source);
  return sqlite3_open_v2(name, connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, source_files.zName);
}
