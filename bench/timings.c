#include "bench/timings.h"

#include "bench/show.h"
#include "cli/destination.h"
#include "model/figure.h"
#include "pipeline/views.h"
#include "render/formats.h"

#include <stdio.h>

enum { SAVED, PRINTED, VIEWS };
enum { USUAL_ROWS = 10 };

static const char PRINTED_FIGURES[] = "calls,wall_us,self_cpu_us,cpu_total_us,device_total_us";

static Request printed_view(const BenchOptions *options) {
  return (Request){.command = "tracebench",
                   .query = {.by = options->by,
                             .sort = options->sort ? options->sort : "wall_us",
                             .columns = PRINTED_FIGURES},
                   .rows.top = options->top ? options->top : USUAL_ROWS};
}

static bool asks_for_table(const BenchOptions *options) {
  return options->by || options->sort || options->top;
}

bool timings_check(const BenchOptions *options, Error *error) {
  if (options->skips_profile && asks_for_table(options))
    return fail(error, "--by, --sort and --top shape the profile's table, and --no-profile prints none");
  Request view = printed_view(options);
  return check_timings_view(&view, error);
}

// What tells the rows apart, the usual figures, and whatever else they are sorted by.
static bool pick_columns(Table *table, const char *sort, Error *error) {
  Buffer names = {0};
  for (size_t i = 0, figures = table_find_column(table, slice_of("calls")); i < figures; i++)
    buffer_printf(&names, "%s,", table->columns.items[i].name);
  buffer_add(&names, PRINTED_FIGURES);
  for (Slice rest = slice_of(sort), typed; slice_split(&rest, ',', &typed);) {
    const char *alias = column_for_torch_attribute(slice_trim(typed));
    const char *name =
        table->columns.items[table_find_column(table, alias ? slice_of(alias) : slice_trim(typed))].name;
    if (!list_holds(buffer_text(&names), name))
      buffer_printf(&names, ",%s", name);
  }
  bool is_picked = table_pick_columns(table, buffer_text(&names), error);
  vec_free(&names);
  return is_picked;
}

static bool write_to(const char *path, const Table *table, Error *error) {
  Destination destination;
  if (!destination_open(&destination, path, error))
    return false;
  if (path)
    write_csv(&destination.output, table);
  else
    write_text_table(&destination.output, table);
  return destination_close(&destination, error);
}

// Reads the traces once, for the file and, if it `prints`, for the table.
static bool write_views(const BenchOptions *options, const RunTraces *traces, const char *csv, bool prints,
                        Error *error) {
  Request views[VIEWS] = {[SAVED] = {.command = "tracebench",
                                     .inputs = traces->steps,
                                     .capture_paths = traces->captures,
                                     .threads = options->threads},
                          [PRINTED] = printed_view(options)};
  Result results[VIEWS] = {0};
  Table *printed = &results[PRINTED].table;
  bool succeeded = answer_timings_views(views, results, prints ? VIEWS : 1, error) &&
                   write_to(csv, &results[SAVED].table, error) &&
                   (!prints || (pick_columns(printed, views[PRINTED].query.sort, error) &&
                                write_to(NULL, printed, error)));
  show_warnings(&results[SAVED].warnings);
  for (size_t view = 0; view < VIEWS; view++)
    result_free(&results[view]);
  return succeeded;
}

bool timings_write(const BenchOptions *options, const RunTraces *traces, Error *error) {
  Buffer csv = {0};
  buffer_set_path(&csv, options->folder, "timings.csv");
  fflush(stdout);
  bool succeeded = write_views(options, traces, csv.items, !options->quiet || asks_for_table(options), error);
  if (!succeeded && options->by) // the traces may lack that key, which must not cost the run its file
    write_views(options, traces, csv.items, false, &(Error){""});
  if (succeeded && !options->quiet)
    printf("wrote %zu trace%s and %s\n", traces->steps.count, plural(traces->steps.count), csv.items);
  vec_free(&csv);
  return succeeded;
}
