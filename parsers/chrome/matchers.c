#include "parsers/chrome/matchers.h"

size_t matchers_available(Matcher matchers[MATCHER_LIMIT]) {
  size_t count = 0;
#ifdef __x86_64__
  // Processors from before VBMI2 lower their clock for wide vectors.
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512vbmi2"))
    matchers[count++] = (Matcher){"avx512", match_events_avx512};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
    matchers[count++] = (Matcher){"avx2", match_events_avx2};
#endif
#ifdef __aarch64__
  matchers[count++] = (Matcher){"neon", match_events_portable}; // which every such processor has
#else
  matchers[count++] = (Matcher){"portable", match_events_portable};
#endif
  return count;
}

Matcher matcher_named(const char *name) {
  Matcher matchers[MATCHER_LIMIT];
  for (size_t i = 0, count = matchers_available(matchers); i < count; i++)
    if (compare_text(name, matchers[i].name) == 0)
      return matchers[i];
  return matchers[0];
}

Matcher matcher_chosen(void) {
  return matcher_named(getenv("TRACECSV_VECTOR"));
}
