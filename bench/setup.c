#include "bench/setup.h"

#include "parsers/json_file.h"

#include <errno.h>

static bool read_seed(const BenchOptions *options, uint64_t *seed, Error *error) {
  char *end;
  errno = 0;
  *seed = strtoull(options->seed, &end, 10);
  return (is_digit(*options->seed) && !*end && errno != ERANGE) ||
         fail(error, "--seed takes a whole number below 2^64, not '%s'", options->seed);
}

// A GPU may admit one process at a time, so one that only starts the runs must leave it alone.
static Backend *open_backend(const BenchOptions *options, bool on_cpu, Error *error) {
  bool needs_gpu = strcasecmp(options->device, "cuda") == 0,
       takes_any = strcasecmp(options->device, "auto") == 0;
  if (!needs_gpu && !takes_any && strcasecmp(options->device, "cpu") != 0)
    return error_set(error, "--device takes auto, cpu or cuda, not '%s'", options->device), NULL;
  Backend *gpu = on_cpu || !(needs_gpu || takes_any) ? NULL
                 : options->runs > 1                 ? cuda_backend_describe(error)
                                                     : cuda_backend_open(error);
  if (!gpu && needs_gpu)
    return error_locate(error, "--device cuda"), NULL;
  return gpu ? gpu : cpu_backend_open((unsigned)options->threads);
}

bool setup_open_engine(Setup *setup, const BenchOptions *options, bool on_cpu, Error *error) {
  uint64_t seed;
  if (!read_seed(options, &seed, error) || !(setup->backend = open_backend(options, on_cpu, error)))
    return false;
  setup->engine = options->runs > 1 ? NULL : engine_new(setup->backend, seed);
  return true;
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
  if (!setup_open_engine(setup, options, on_cpu, error))
    return false;
  setup->settings = workload_settings(setup->workload, setup->backend->device >= 0);
  if ((options->config && !read_config(&setup->settings, options->config, error)) ||
      (options->variant && !set_variant(&setup->settings, options->variant, error)) ||
      (options->dtype && !settings_set_value(&setup->settings, "net.dtype", options->dtype, error)) ||
      (options->mode && !settings_set_value(&setup->settings, "train.mode", options->mode, error)))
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
  else if (setup->backend)
    setup->backend->close(setup->backend);
}

void print_settings(const Settings *settings) {
  json_t *all = settings_as_json(settings);
  json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(all);
}
