#include "parsers/readers.h"

#include "parsers/builder/finish.h"
#include "parsers/builder/numbers.h"
#include "parsers/chrome/matchers.h"
#include "parsers/input/archive.h"
#include "parsers/input/codec.h"
#include "parsers/nsight/report.h"
#include "parsers/profile_files.h"
#include "parsers/trace_files.h"

static bool read_raw_tables(const Input *input, const Recipient *recipient, Error *error) {
  RawTables raw_tables = {0};
  bool succeeded = input->format.reader->read_raw_tables(input->source, &raw_tables, error) &&
                   recipient->take_raw_tables(recipient->context, &raw_tables, error);
  raw_tables_free(&raw_tables);
  return succeeded;
}

static bool feed(const Reader *reader, Source *source, TraceBuilder *builder, Error *error) {
  builder->place = 0;
  builder->place_unit = "byte";
  bool succeeded = reader->read_trace(source, builder, error);
  if (source->was_cut && builder->trace.defects.count[DEFECT_CUT_SHORT] == 0)
    builder_note(builder, DEFECT_CUT_SHORT);
  return succeeded;
}

static bool feed_part(const char *path, TraceBuilder *builder, Error *error) {
  Input part = {.path = (char *)path};
  bool succeeded = input_open(&part, NULL, error) &&
                   (part.format.reader->read_trace || fail(error, "this holds no events")) &&
                   feed(part.format.reader, part.source, builder, error);
  if (!succeeded)
    error_locate(error, path);
  input_close(&part);
  return succeeded;
}

static bool read_traces(const Input *input, const Recipient *recipient, Error *error) {
  TraceBuilder builder;
  builder_init(&builder, recipient);
  bool succeeded = feed(input->format.reader, input->source, &builder, error);
  vec_each (part, &input->parts)
    succeeded = succeeded && feed_part(*part, &builder, error);
  succeeded = succeeded && builder_hand_over(&builder, error);
  builder_free(&builder);
  return succeeded;
}

// The reading of an archive, and of those inside it.
typedef struct {
  Input *input;
  TraceBuilder builder;
  Profiles profiles;
  Vec(TraceBuilder *) wholes;       // of traces that come in parts, until the archive ends
  Vec(const char *) unread_reports; // of Nsight Systems, whose exports may yet follow
  Error report_failure;             // of the last of those
  Arena paths;
  bool is_cut; // and no trace has said so
} Unpacking;

static bool has_traces(const Unpacking *unpacking) {
  return unpacking->builder.number > 1 || unpacking->wholes.count > 0;
}

static bool read_member(Unpacking *unpacking, const char *path, const Reader *reader, Source *file,
                        Error *error) {
  Profile *whole;
  if (!profiles_choose(&unpacking->profiles, path, &whole))
    return true;
  TraceBuilder *builder = &unpacking->builder;
  if (whole && whole->holder == NONE) {
    whole->holder = (uint32_t)unpacking->wholes.count;
    vec_push(&unpacking->wholes, NEW_ARRAY(TraceBuilder, 1));
    builder_init(vec_last(&unpacking->wholes), builder->recipient);
  }
  builder = whole ? unpacking->wholes.items[whole->holder] : builder;
  builder->member = arena_text(&unpacking->paths, path);
  uint64_t number = builder->number;
  if (feed(reader, file, builder, error))
    return whole || builder_hand_over(builder, error);
  bool has_added = builder->number != number || trace_has_work(&builder->trace);
  if (reader->read_trace != nsight_report_read || has_added || !profiles_give_up(&unpacking->profiles, path))
    return false;
  vec_push(&unpacking->unread_reports, builder->member);
  unpacking->report_failure = *error;
  return true;
}

static bool check_reports_were_exported(Unpacking *unpacking, Error *error) {
  vec_each (path, &unpacking->unread_reports)
    if (!profiles_have_read(&unpacking->profiles, *path))
      return fail(error, "%s: %s", *path, unpacking->report_failure.message);
  return true;
}

static bool read_archive(Unpacking *unpacking, Source *source, const char *folder, Error *error) {
  Archive *archive = archive_open(source);
  Buffer buffer = {0};
  ArchiveStep step = ARCHIVE_AT_END;
  bool succeeded = true, told_of_cut = false;
  for (const char *name; succeeded && (step = archive_next(archive, &name, error)) == ARCHIVE_AT_FILE;) {
    const char *path = folder ? buffer_set_path(&buffer, folder, name) : name;
    Source file;
    InputFormat format;
    FileVerdict verdict =
        judge_file(path, archive_open_file(archive, &file, error) ? &file : NULL, &format, error);
    if (verdict == FILE_IS_TRACE ||
        (verdict == FILE_IS_SNAPSHOT && looks_into_memory(unpacking->builder.needs)))
      succeeded = read_member(unpacking, path, format.reader, &file, error);
    else if (verdict == FILE_IS_ARCHIVE && is_archive_name(path)) // not a checkpoint or a workbook
      succeeded = read_archive(unpacking, &file, path, error);
    else if (verdict == FILE_IS_BROKEN)
      notes_add(&unpacking->input->warnings, "passed over %s in %s: %s", path, unpacking->input->label,
                error->message);
    else
      succeeded = verdict != FILE_IS_BROKEN_TRACE || (file.was_cut && has_traces(unpacking));
    told_of_cut = verdict == FILE_IS_TRACE && file.was_cut;
    unpacking->is_cut |= verdict == FILE_IS_BROKEN_TRACE;
    source_close(&file);
    if (!succeeded)
      error_locate(error, name);
  }
  if (step == ARCHIVE_IS_CUT && !told_of_cut) {
    unpacking->is_cut = true;
    unpacking->builder.place = archive_bytes_passed(archive);
  }
  vec_free(&buffer);
  archive_close(archive);
  return succeeded && step != ARCHIVE_IS_BAD;
}

static bool read_archived_traces(Input *input, const Recipient *recipient, Error *error) {
  Unpacking unpacking = {.input = input};
  builder_init(&unpacking.builder, recipient);
  bool succeeded =
      read_archive(&unpacking, input->source, NULL, error) && check_reports_were_exported(&unpacking, error);
  if (succeeded && !has_traces(&unpacking))
    succeeded = unpacking.is_cut
                    ? fail(error, "the archive is cut short before any trace")
                    : fail(error, "no traces in this archive; to read a table or a CSV in it, unpack "
                                  "it, and save an Excel workbook as CSV");
  vec_each (whole, &unpacking.wholes) {
    succeeded = succeeded && builder_hand_over(*whole, error);
    builder_free(*whole);
    free(*whole);
  }
  if (succeeded && unpacking.is_cut) { // an empty trace stands for those that may be lost
    unpacking.builder.member = NULL;
    builder_note(&unpacking.builder, DEFECT_CUT_SHORT);
    succeeded = builder_hand_over(&unpacking.builder, error);
  }
  builder_free(&unpacking.builder);
  profiles_free(&unpacking.profiles);
  vec_free(&unpacking.wholes);
  vec_free(&unpacking.unread_reports);
  arena_free(&unpacking.paths);
  return succeeded;
}

bool input_read(Input *input, const Recipient *recipient, Error *error) {
  if (input->format.reader == &ARCHIVE_READER)
    return read_archived_traces(input, recipient, error);
  return (input->format.reader->read_trace ? read_traces : read_raw_tables)(input, recipient, error);
}

void readers_describe(Buffer *out) {
  buffer_printf(out, "%s scanner, gzip by %s", matcher_chosen().name, INFLATER_NAME);
}
