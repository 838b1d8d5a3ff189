#include "parsers/nsight/reader.h"

#include "parsers/builder/finish.h"
#include "parsers/nsight/nvtx_label.h"
#include "parsers/nsight/process.h"
#include "parsers/nsight/session.h"

typedef Vec(int64_t) Processes;

typedef struct {
  Database database;
  ExportRows rows;
  Session session;
  Processes workers, others; // with and without device work, in order of pid
  TraceBuilder *builder;
} Export;

bool nsight_confirms(Source *source) {
  return database_may_hold(source, "StringIds");
}

static bool has_rows(const ExportRows *rows, int64_t process, ExportTable first, ExportTable last) {
  vec_each (share, &rows->shares) {
    const ProcessRows *found = share_rows(share, process);
    for (ExportTable table = first; found && table <= last; table++)
      if (found->spools[table].bytes.count > 0)
        return true;
  }
  return false;
}

static int compare_ids(const void *a, const void *b) {
  return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

static void list_processes(Export *file) {
  Processes all = {0};
  vec_reserve(&all, 1);
  vec_each (share, &file->rows.shares)
    vec_each (process, &share->processes)
      vec_push(&all, process->id);
  qsort(all.items, all.count, sizeof *all.items, compare_ids);
  vec_each (id, &all) {
    if (id > all.items && id[-1] == *id)
      continue;
    if (has_rows(&file->rows, *id, TABLE_KERNELS, TABLE_GRAPHS))
      vec_push(&file->workers, *id);
    else if (has_rows(&file->rows, *id, TABLE_CALLS, TABLE_RANGES))
      vec_push(&file->others, *id);
  }
  vec_free(&all);
}

// `worker` is NULL for a trace with no device work.
static void complete_trace(Export *file, const int64_t *worker, Placement placement) {
  TraceBuilder *builder = file->builder;
  builder->trace.rank = placement.rank;
  builder->trace.world_size = placement.world_size;
  session_describe(&file->session, worker ? local_id(*worker) : BLANK, builder);
  nvtx_mark_backward_ops(builder);
  database_note_damage(&file->database, builder);
}

// Processes with no device work, such as a DataLoader's, join the only one that has some.
static bool add_one_trace(Export *file, Error *error) {
  bool has_worker = file->workers.count > 0;
  if (has_worker && !process_add_events(&file->rows, file->workers.items[0], true, file->builder, error))
    return false;
  vec_each (process, &file->others)
    if (!process_add_events(&file->rows, *process, !has_worker, file->builder, error))
      return false;
  complete_trace(file, has_worker ? file->workers.items : NULL, file->session.placement);
  return true;
}

// Where a launcher started nsys on each node, a node's ranks follow those of the nodes before it. Processes
// with no device work make one more trace, which has no rank. The last trace is left in the builder.
static bool add_ranks(Export *file, Error *error) {
  TraceBuilder *builder = file->builder;
  int64_t rank = or_zero(file->session.placement.rank) * (int64_t)file->workers.count;
  vec_each (process, &file->workers) {
    if (process > file->workers.items && !builder_hand_over(builder, error))
      return false;
    if (!process_add_events(&file->rows, *process, true, builder, error))
      return false;
    complete_trace(file, process, (Placement){rank++, BLANK});
  }
  if (file->others.count == 0)
    return true;
  if (!builder_hand_over(builder, error))
    return false;
  vec_each (process, &file->others)
    if (!process_add_events(&file->rows, *process, false, builder, error))
      return false;
  complete_trace(file, NULL, (Placement){BLANK, BLANK});
  return true;
}

static bool check_has_events(const Export *file, Error *error) {
  const Database *database = &file->database;
  if (file->workers.count + file->others.count > 0)
    return true;
  if (database->is_cut || database->is_damaged)
    return fail(error, "the export is %s, and has no whole event; copy or export it again",
                database->is_cut ? "cut short" : "damaged");
  return fail(error, "the export has no CUDA or NVTX events; record with nsys profile --trace=cuda,nvtx, and "
                     "check that the capture range was reached");
}

bool nsight_read(Source *source, TraceBuilder *builder, Error *error) {
  Export file = {.builder = builder};
  builder->place_unit = "record";
  bool succeeded = source_make_seekable(source, error) && database_open(&file.database, source, error) &&
                   export_scan(&file.database, builder, &file.rows, error);
  if (succeeded) {
    file.session = session_read(&file.database);
    list_processes(&file);
  }
  database_close(&file.database);
  succeeded = succeeded && check_has_events(&file, error) &&
              (file.workers.count > 1 ? add_ranks : add_one_trace)(&file, error);
  export_free(&file.rows);
  session_free(&file.session);
  vec_free(&file.workers);
  vec_free(&file.others);
  return succeeded;
}
