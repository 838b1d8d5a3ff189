#include "parsers/summary/row_kinds.h"

#include <ctype.h>

static bool is_one_of(const char *name, const char *names) {
  for (Slice rest = slice_of(names), known; slice_split(&rest, '|', &known);)
    if (slice_equals(known, name))
      return true;
  return false;
}

static bool is_overhead(const char *name) {
  return is_one_of(name,
                   "Activity Buffer Request|Lazy Function Loading|Command Buffer Full|Buffer Flush|"
                   "Runtime Triggered Module Loading|Driver Compiler|Instrumentation|Resource|Unrecognized");
}

static bool is_wait(const char *name) {
  return is_one_of(name, "Stream Sync|Context Sync|Event Sync|Stream Wait Event|Unknown Sync");
}

static bool is_runtime_call(const char *name) {
  static const char *const PREFIXES[] = {"cuda", "cu", "hip", "ur", "ze"};
  for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
    if (starts_with(name, PREFIXES[i]) && isupper((unsigned char)name[strlen(PREFIXES[i])]) &&
        !strchr(name, ' '))
      return true;
  return false;
}

static bool is_op_name(const char *name) {
  return strstr(name, "::") || strstr(name, "Backward") || starts_with(name, "triton_") ||
         is_one_of(name, "record_param_comms|detach|detach_|CompiledFunction");
}

// No kernel has a name with these, unless it is a C++ signature.
static bool is_label(const char *name) {
  return starts_with(name, "ProfilerStep") || starts_with(name, "nccl:") ||
         (strpbrk(name, " #") && !strpbrk(name, "<(") && !strstr(name, "::") && !starts_with(name, "void ") &&
          !starts_with(name, "Mem") && !starts_with(name, "Copy"));
}

static bool has_device_time_only(const TimingsRow *row) {
  const int64_t *figures = row->figures;
  bool has_cpu_figure = figures[FIGURE_CPU_TOTAL] != BLANK || figures[FIGURE_SELF_CPU] != BLANK;
  bool has_device_time = figures[FIGURE_SELF_DEVICE] > 0 || figures[FIGURE_DEVICE_TOTAL] > 0;
  if (has_cpu_figure)
    return has_device_time && figures[FIGURE_CPU_TOTAL] <= 0 && figures[FIGURE_SELF_CPU] <= 0 &&
           !starts_with(row->key.name, "aten::");
  // With the CPU's columns removed, only the name can tell.
  const char *name = row->key.name;
  return has_device_time && (strpbrk(name, "<(") || contains_any(name, "kernel|gemm|nvjet|Memcpy|Memset")) &&
         !is_runtime_call(name);
}

static void keep_only(TimingsRow *row, unsigned figures) {
  for (Figure figure = 0; figure <= FIGURE_DEVICE_MEM; figure++)
    if (!(figures & FIGURE_BIT(figure)))
      row->figures[figure] = BLANK;
}

static void make_device_row(TimingsRow *row, TimingsRow *host_row) {
  const char *name = row->key.name;
  if (row->figures[FIGURE_DEVICE_TOTAL] == BLANK)
    row->figures[FIGURE_DEVICE_TOTAL] = row->figures[FIGURE_SELF_DEVICE];
  // A compiled kernel shares its name with the op that launches it, and that op owns its time.
  bool is_ops_kernel = host_row && host_row->key.kind == KIND_OP && host_row->figures[FIGURE_SELF_DEVICE] > 0;
  row->is_dropped = is_wait(name) || is_label(name) || (host_row && !is_ops_kernel) ||
                    row->figures[FIGURE_SELF_DEVICE_PCT] > 10000;
  if (row->is_dropped && host_row)
    host_row->key.kind = KIND_ANNOTATION;
  row->key.kind = starts_with(name, "Memcpy") || starts_with(name, "Copy") ? KIND_MEMCPY
                  : starts_with(name, "Memset")                            ? KIND_MEMSET
                                                                           : KIND_KERNEL;
  keep_only(row, FIGURE_BIT(FIGURE_CALLS) | FIGURE_BIT(FIGURE_DEVICE_TOTAL) | FIGURE_BIT(FIGURE_DEVICE_AVG));
}

static void make_host_row(TimingsRow *row, bool ops_have_namespaces) {
  const unsigned CPU_FIGURES = FIGURE_BIT(FIGURE_SELF_DEVICE) - 1;
  const char *name = row->key.name;
  bool is_annotation = ops_have_namespaces ? !is_op_name(name) : is_label(name) && !is_op_name(name);
  row->key.kind = is_runtime_call(name) ? KIND_RUNTIME : is_annotation ? KIND_ANNOTATION : KIND_OP;
  if (strcmp(name, "[memory]") == 0 || strcmp(name, UNATTRIBUTED) == 0 || is_overhead(name))
    row->key.kind = KIND_OTHER;
  if (is_overhead(name)) // PyTorch gives it the device time of unrelated kernels
    keep_only(row, CPU_FIGURES);
}

void infer_row_kinds(TimingsRow *rows, size_t count) {
  bool ops_have_namespaces = false;
  for (size_t i = 0; i < count; i++)
    ops_have_namespaces |= starts_with(rows[i].key.name, "aten::");
  Pool host_names = {0};
  Vec(TimingsRow *) host_rows = {0}, device_rows = {0};
  for (TimingsRow *row = rows; row < rows + count; row++) {
    if (has_device_time_only(row) && strcmp(row->key.name, UNATTRIBUTED) != 0) {
      vec_push(&device_rows, row);
      continue;
    }
    make_host_row(row, ops_have_namespaces);
    if (pool_intern_text(&host_names, row->key.name) == host_rows.count)
      vec_push(&host_rows, row);
  }
  vec_each (row, &device_rows) {
    uint32_t twin = pool_find(&host_names, (*row)->key.name, strlen((*row)->key.name));
    make_device_row(*row, twin < host_rows.count ? host_rows.items[twin] : NULL);
  }
  pool_free(&host_names);
  vec_free(&host_rows);
  vec_free(&device_rows);
}
