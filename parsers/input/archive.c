#include "parsers/input/archive.h"

#include "base/number.h"
#include "model/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

enum { BLOCK_BYTES = 128 << 10, TAR_RECORD = 512, TAR_MARK_OFFSET = 257 };

struct Archive {
  struct archive *reader;
  Source *source;
  bool is_tar, is_open, is_cut, is_bad;
  bool is_drained, ends_in_zeros; // of the last read from the source
  uint64_t position, file_size;
  size_t members;
  Error error; // if it is bad
  Buffer path;
  char block[BLOCK_BYTES];
};

bool is_tar(Slice head) {
  return slice_length(head) > TAR_MARK_OFFSET + strlen("ustar") &&
         slice_starts_with((Slice){head.begin + TAR_MARK_OFFSET, head.end}, "ustar") &&
         memchr(head.begin, '\0', TAR_MARK_OFFSET);
}

bool is_zip(Slice head) {
  return slice_starts_with(head, "PK\3\4") || slice_starts_with(head, "PK\5\6");
}

static la_ssize_t read_block(struct archive *reader, void *context, const void **block) {
  static const char ZEROS[TAR_RECORD];
  (void)reader;
  Archive *archive = context;
  Source *source = archive->source;
  size_t length;
  archive->is_bad |=
      !(source->is_seekable
            ? source_read_at(source, archive->position, archive->block, BLOCK_BYTES, &length, &archive->error)
            : source_read(source, archive->block, BLOCK_BYTES, &length, &archive->error));
  if (archive->is_bad)
    return -1;
  archive->position += length;
  archive->is_drained = length == 0;
  size_t tail = min_size(length, TAR_RECORD);
  if (length > 0)
    archive->ends_in_zeros = memcmp(archive->block + length - tail, ZEROS, tail) == 0;
  *block = archive->block;
  return (la_ssize_t)length;
}

static la_int64_t seek(struct archive *reader, void *context, la_int64_t offset, int whence) {
  (void)reader;
  Archive *archive = context;
  int64_t size = (int64_t)archive->source->size, position = whence == SEEK_END   ? size
                                                            : whence == SEEK_CUR ? (int64_t)archive->position
                                                                                 : 0;
  add_to(&position, offset);
  position = max_i64(0, min_i64(position, size));
  archive->position = (uint64_t)position;
  archive->is_drained = false;
  return position;
}

static la_int64_t skip(struct archive *reader, void *context, la_int64_t length) {
  int64_t before = (int64_t)((Archive *)context)->position;
  return max_i64(0, seek(reader, context, length, SEEK_CUR) - before);
}

Archive *archive_open(Source *source) {
  Archive *archive = NEW_ZEROED(Archive, 1);
  struct archive *reader = archive->reader = archive_read_new();
  if (!reader)
    memory_exhausted();
  archive->source = source;
  archive->is_tar = is_tar(source_head(source));
  if (archive->is_tar) {
    archive_read_support_format_tar(reader);
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
  } else {
    archive_read_support_format_zip(reader);
  }
  archive_read_set_callback_data(reader, archive);
  archive_read_set_read_callback(reader, read_block);
  if (source->is_seekable) {
    archive_read_set_seek_callback(reader, seek);
    archive_read_set_skip_callback(reader, skip);
  }
  return archive;
}

void archive_close(Archive *archive) {
  archive_read_free(archive->reader);
  vec_free(&archive->path);
  free(archive);
}

// After libarchive has failed: it ran out of bytes, or did not understand them.
static void find_cause(Archive *archive) {
  const char *reason = archive_error_string(archive->reader);
  archive->is_cut |= archive->is_drained && !archive->is_bad;
  if (!archive->is_cut && !archive->is_bad)
    archive->is_bad = !fail(&archive->error, "cannot unpack the %s archive: %s",
                            archive->is_tar ? "tar" : "zip", reason ? reason : "it is damaged");
}

// A compressed stream's checksum comes last, and a tar archive ends in zeros.
static void check_end(Archive *archive) {
  const void *block;
  while (!archive->source->is_seekable && read_block(archive->reader, archive, &block) > 0)
    continue;
  archive->is_cut |= archive->source->was_cut || (archive->is_tar && !archive->ends_in_zeros);
}

static bool is_hidden(const char *path) {
  for (Slice rest = slice_of(path), name; slice_split(&rest, '/', &name);)
    if (slice_starts_with(name, ".") && !slice_equals(name, ".") && !slice_equals(name, ".."))
      return true;
  return false;
}

// Returns false at the end, or if the archive is cut or bad.
static bool read_header(Archive *archive, bool *is_file) {
  struct archive_entry *entry;
  locale_t previous = use_utf8_locale(); // libarchive gives names in the locale's encoding, or not at all
  int status = archive->is_open ? ARCHIVE_OK : archive_read_open1(archive->reader);
  archive->is_open = true;
  if (status >= ARCHIVE_WARN)
    status = archive_read_next_header(archive->reader, &entry);
  bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
  const char *name = has_entry ? archive_entry_pathname(entry) : NULL;
  uselocale(previous);
  if (!has_entry) {
    (status == ARCHIVE_EOF ? check_end : find_cause)(archive);
    return false;
  }
  if (++archive->members > LIMIT_ARCHIVE_MEMBERS)
    archive->is_bad =
        !fail(&archive->error, "the archive has more than the limit of %d members", LIMIT_ARCHIVE_MEMBERS);
  archive->path.count = 0;
  if (name)
    buffer_add_utf8(&archive->path, slice_of(name + (starts_with(name, "./") ? 2 : 0)));
  else
    buffer_printf(&archive->path, "member %zu", archive->members);
  archive->file_size = (uint64_t)max_i64(0, archive_entry_size(entry));
  *is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
             !is_hidden(buffer_text(&archive->path));
  return true;
}

ArchiveStep archive_next(Archive *archive, const char **path, Error *error) {
  bool is_file = false;
  while (!is_file && !archive->is_cut && !archive->is_bad && read_header(archive, &is_file))
    continue;
  *path = buffer_text(&archive->path);
  if (archive->is_bad)
    *error = archive->error;
  return archive->is_bad   ? ARCHIVE_IS_BAD
         : archive->is_cut ? ARCHIVE_IS_CUT
         : is_file         ? ARCHIVE_AT_FILE
                           : ARCHIVE_AT_END;
}

static bool read_file(Source *file, char *out, size_t capacity, size_t *length, Error *error) {
  Archive *archive = file->layer.state;
  la_ssize_t count = 1;
  // libarchive drops what a call has read if that call fails, so a cut would cost all of a long read.
  for (*length = 0; *length < capacity && count > 0; *length += (size_t)max_i64(count, 0))
    count = archive_read_data(archive->reader, out + *length, min_size(capacity - *length, 16 << 10));
  if (count < 0)
    find_cause(archive);
  file->was_cut = archive->is_cut;
  if (archive->is_bad)
    *error = archive->error;
  return !archive->is_bad;
}

bool archive_open_file(Archive *archive, Source *file, Error *error) {
  return source_open_part(file, archive->source, (Layer){read_file, .state = archive}, error);
}

uint64_t archive_bytes_passed(const Archive *archive) {
  return archive->position + archive->file_size;
}
