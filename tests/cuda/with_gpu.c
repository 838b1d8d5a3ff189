// with_gpu COMMAND...: runs a test program on the GPU. Where there is none it exits with CTest's code for
// "skipped", whereas Criterion would exit with 0.
#include "workloads/engine/backend.h"

#include <stdio.h>
#include <unistd.h>

enum { SKIPPED = 77 };

int main(int argc, char **argv) {
  Error error;
  Backend *gpu = cuda_backend_open(&error);
  puts(gpu ? gpu->name : error.message);
  if (!gpu)
    return SKIPPED;
  gpu->close(gpu);
  if (argc < 2)
    return 0;
  fflush(stdout);
  setenv("TRACEBENCH_TEST_DEVICE", "cuda", 1);
  execvp(argv[1], argv + 1);
  perror(argv[1]);
  return 1;
}
