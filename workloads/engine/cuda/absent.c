// Stands in for the CUDA back end in a build without the toolkit.
#include "workloads/engine/backend.h"

Backend *cuda_backend_open(Error *error) {
  error_set(error, "this build has no CUDA back end; build again where the CUDA toolkit is installed");
  return NULL;
}

Backend *cuda_backend_describe(Error *error) {
  return cuda_backend_open(error);
}
