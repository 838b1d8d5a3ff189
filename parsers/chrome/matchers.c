#include "parsers/chrome/matchers.h"

#ifdef __x86_64__
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted) {
  return (bits & wanted) == wanted;
}

// It asks the processor itself, since __builtin_cpu_supports finds nothing when zig builds the wheel.
static size_t add_x86_matchers(Matcher *matchers) {
  enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xE6 }; // the registers that the system keeps for each thread
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE) ||
      !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has_all(b, bit_BMI | bit_BMI2))
    return 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  size_t count = 0;
  // Processors from before VBMI2 lower their clock for wide vectors.
  if (has_all(saved, SAVES_AVX512) && has_all(b, bit_AVX512BW | bit_AVX512VL) && has_all(c, bit_AVX512VBMI2))
    matchers[count++] = (Matcher){"avx512", match_events_avx512};
  if (has_all(saved, SAVES_AVX) && has_all(b, bit_AVX2))
    matchers[count++] = (Matcher){"avx2", match_events_avx2};
  return count;
}
#endif

size_t matchers_available(Matcher matchers[MATCHER_LIMIT]) {
  size_t count = 0;
#ifdef __x86_64__
  count = add_x86_matchers(matchers);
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
