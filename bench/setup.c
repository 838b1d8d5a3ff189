#include "bench/setup.h"

#include "analyzers/analysis.h"
#include "parsers/json_file.h"

#include <errno.h>

Engine *open_engine(const BenchOptions *options, bool on_cpu, Error *error) {
  enum { AUTO, CPU, CUDA };
  size_t device;
  char *end;
  errno = 0;
  uint64_t seed = strtoull(options->seed, &end, 10);
  if (!is_digit(*options->seed) || *end || errno == ERANGE)
    return error_set(error, "--seed takes a whole number below 2^64, not '%s'", options->seed), NULL;
  if (!choose("--device", options->device, (const char *[]){"auto", "cpu", "cuda"}, 3, &device, error))
    return NULL;
  Backend *backend = on_cpu || device == CPU ? NULL : cuda_backend_open(error);
  if (!backend && device == CUDA)
    return error_locate(error, "--device cuda"), NULL;
  return engine_new(backend ? backend : cpu_backend_open((unsigned)options->threads), seed);
}

static bool read_config(Settings *settings, const char *path, Error *error) {
  json_t *config = json_file_read(path, error);
  bool is_read = config && settings_set_json(settings, config, error);
  json_decref(config);
  if (!is_read)
    error_locate(error, path);
  return is_read;
}

static bool set_variant(Settings *settings, const char *variant, Error *error) {
  if (!settings_has(settings, "net.variant"))
    return fail(error, "only the transformer has a --variant");
  return settings_set_value(settings, "net.variant", variant, error);
}

bool setup_open(Setup *setup, const BenchOptions *options, const Workload *workload, bool on_cpu,
                Error *error) {
  *setup = (Setup){.workload = workload ? workload : workload_named(options->subject)};
  if (!setup->workload)
    return fail(error, "there is no workload '%s'; tracebench --help lists them", options->subject);
  if (!(setup->engine = open_engine(options, on_cpu, error)))
    return false;
  setup->settings = workload_settings(setup->workload, setup->engine->backend->device >= 0);
  if ((options->config && !read_config(&setup->settings, options->config, error)) ||
      (options->variant && !set_variant(&setup->settings, options->variant, error)))
    return false;
  vec_each (assignment, &options->overrides)
    if (!settings_set(&setup->settings, *assignment, error))
      return false;
  return true;
}

void setup_close(Setup *setup) {
  settings_free(&setup->settings);
  if (setup->engine)
    engine_free(setup->engine);
}

void print_settings(const Settings *settings) {
  json_t *all = settings_as_json(settings);
  json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(all);
}
