#include "model/figure.h"

const Column FIGURE_COLUMNS[FIGURE_COUNT] = {
    {"calls", COLUMN_COUNT, SHOWN},
    {"self_cpu_us", COLUMN_TIME, SHOWN},
    {"cpu_total_us", COLUMN_TIME, SHOWN},
    {"cpu_avg_us", COLUMN_TIME, MINOR},
    {"self_cpu_pct", COLUMN_PERCENT, MINOR},
    {"self_device_us", COLUMN_TIME, SHOWN},
    {"device_total_us", COLUMN_TIME, SHOWN},
    {"device_avg_us", COLUMN_TIME, MINOR},
    {"self_device_pct", COLUMN_PERCENT, MINOR},
    {"self_cpu_mem_bytes", COLUMN_INTEGER, MINOR},
    {"cpu_mem_bytes", COLUMN_INTEGER, MINOR},
    {"self_device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"wall_us", COLUMN_TIME, EXTRA},
    {"min_us", COLUMN_TIME, EXTRA},
    {"median_us", COLUMN_TIME, EXTRA},
    {"p95_us", COLUMN_TIME, EXTRA},
    {"max_us", COLUMN_TIME, EXTRA},
    {"stddev_us", COLUMN_TIME, EXTRA},
    {"backward_cpu_us", COLUMN_TIME, EXTRA},
    {"backward_device_us", COLUMN_TIME, EXTRA},
    {"wall_total_us", COLUMN_TIME, EXTRA},
    {"bytes", COLUMN_INTEGER, EXTRA},
    {"launch_delay_us", COLUMN_TIME, EXTRA},
    {"quiet_us", COLUMN_TIME, EXTRA},
    {"periodic_us", COLUMN_TIME, EXTRA},
};

const Figure STACK_TOTALS[STACK_TOTAL_COUNT] = {FIGURE_CPU_TOTAL, FIGURE_DEVICE_TOTAL, FIGURE_WALL_TOTAL,
                                                FIGURE_BACKWARD_CPU, FIGURE_BACKWARD_DEVICE};

bool figure_adds_up(Figure figure) {
  return (figure < FIGURE_MIN || figure > FIGURE_STDDEV) && figure != FIGURE_CPU_AVG &&
         figure != FIGURE_DEVICE_AVG && FIGURE_COLUMNS[figure].type != COLUMN_PERCENT;
}

const char *column_for_torch_attribute(Slice attribute) {
  static const struct {
    const char *attributes;
    Figure figure;
  } ALIASES[] = {
      {"count", FIGURE_CALLS},
      {"self_cpu_time_total", FIGURE_SELF_CPU},
      {"cpu_time_total", FIGURE_CPU_TOTAL},
      {"cpu_time", FIGURE_CPU_AVG},
      {"self_device_time_total self_cuda_time_total self_xpu_time_total", FIGURE_SELF_DEVICE},
      {"device_time_total cuda_time_total xpu_time_total", FIGURE_DEVICE_TOTAL},
      {"device_time cuda_time xpu_time", FIGURE_DEVICE_AVG},
      {"self_cpu_memory_usage", FIGURE_SELF_CPU_MEM},
      {"cpu_memory_usage", FIGURE_CPU_MEM},
      {"self_device_memory_usage self_cuda_memory_usage self_xpu_memory_usage", FIGURE_SELF_DEVICE_MEM},
      {"device_memory_usage cuda_memory_usage xpu_memory_usage", FIGURE_DEVICE_MEM},
  };
  for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
    for (Slice rest = slice_of(ALIASES[i].attributes), alias; slice_split(&rest, ' ', &alias);)
      if (slice_length(alias) == slice_length(attribute) &&
          strncasecmp(alias.begin, attribute.begin, slice_length(alias)) == 0)
        return FIGURE_COLUMNS[ALIASES[i].figure].name;
  return slice_equals_ignoring_case(attribute, "key") ? "name" : NULL;
}
