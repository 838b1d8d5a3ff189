// The same on every machine: no GPU, and one thread, since the tests run side by side.
#pragma once

#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define BENCH "tracebench --device cpu --threads 1 "
#define GRAPH "tracebench graph --threads 1 "

#define SIMPLENET "simplenet train.batch_size=50"
#define LENET "lenet train.batch_size=4 profile.n_batches=8"
#define TRANSFORMER "transformer train.batch_size=2 net.seq_length=64 net.width=16 net.heads=4 net.hidden=32"

static const char *const MODELS[] = {SIMPLENET, LENET, TRANSFORMER " --variant before",
                                     TRANSFORMER " --variant after"};
