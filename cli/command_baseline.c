#include "analyzers/compare/baseline.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/side_loader.h"
#include "render/formats.h"

static bool write_baseline(const Side *side, const Options *options, Error *error) {
  Destination destination;
  if (!destination_open(&destination, options, error))
    return false;
  Table table = {0};
  baseline_table(side, &table);
  write_csv(&destination.output, &table);
  table_free(&table);
  if (side->runs.count < 3 && !options->quiet)
    say("note", "a gate can prove little against so few runs; record 4 or more, each in a fresh process");
  return destination_close(&destination, error);
}

ExitCode run_baseline(const Options *options, Error *error) {
  SideLoader loader = {.measuring = {.views = BASELINE_VIEWS, .is_for_gate = true}};
  bool succeeded = side_loader_list(&loader, &options->operands, options, error) &&
                   side_loader_read(&loader, options, true, error) &&
                   write_baseline(&loader.side, options, error);
  side_loaders_close(&loader, 1, options->quiet || !succeeded);
  return succeeded ? EXIT_DONE : EXIT_ERROR;
}
