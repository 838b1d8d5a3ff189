#include "parsers/builder/launchers.h"

// torchrun may run under MPI, and either under Slurm.
static const struct {
  const char *rank, *world_size;
} VARIABLES[LAUNCHER_COUNT] = {{"RANK", "WORLD_SIZE"},
                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                               {"PMI_RANK", "PMI_SIZE"},
                               {"SLURM_PROCID", "SLURM_NTASKS"}};

void environment_add(Environment *environment, Slice name, Slice value) {
  int64_t number;
  if (!decimal_parse(value.begin, value.end, 0, &number) || number < 0 || number > INT32_MAX)
    return;
  for (size_t i = 0; i < LAUNCHER_COUNT; i++) {
    if (slice_equals(name, VARIABLES[i].rank)) {
      environment->launchers[i].rank = number;
      environment->launchers[i].has_rank = true;
    } else if (slice_equals(name, VARIABLES[i].world_size)) {
      environment->launchers[i].world_size = number;
    }
  }
}

Placement environment_placement(const Environment *environment) {
  for (size_t i = 0; i < LAUNCHER_COUNT; i++) {
    Placement placement = {environment->launchers[i].rank, environment->launchers[i].world_size};
    if (environment->launchers[i].has_rank && placement.world_size > 1 &&
        placement.rank < placement.world_size)
      return placement;
  }
  return (Placement){BLANK, BLANK};
}
