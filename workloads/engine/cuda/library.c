#include "workloads/engine/cuda/library.h"

#include <dlfcn.h>

static void *open_library(const char *file, Error *error) {
  static const char *const FOLDERS[] = {"", CUDA_LIBRARY_FOLDER "/", "/usr/local/cuda/lib64/",
                                        "/usr/local/cuda/extras/CUPTI/lib64/"};
  Buffer path = {0};
  void *library = NULL;
  for (size_t i = 0; i < COUNT_OF(FOLDERS) && !library; i++) {
    path.count = 0;
    buffer_printf(&path, "%s%s", FOLDERS[i], file);
    library = dlopen(buffer_text(&path), RTLD_NOW | RTLD_LOCAL);
    if (!library && i == 0)
      error_set(error, "%s; add its folder to LD_LIBRARY_PATH", dlerror());
  }
  vec_free(&path);
  return library;
}

bool library_load(const char *file, const Symbol *symbols, size_t count, Error *error) {
  void *library = open_library(file, error);
  for (size_t i = 0; library && i < count; i++) {
    void *function = dlsym(library, symbols[i].name);
    if (!function)
      return fail(error, "%s is too old: it has no %s", file, symbols[i].name);
    memcpy(symbols[i].pointer, &function, sizeof function);
  }
  return library != NULL;
}
