// The few vector primitives that the template matcher is written over, for whichever instruction set this
// file is compiled for. A mask has one bit for each byte, the lowest for the first.
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(MATCHER_AVX512)
#include <immintrin.h>

enum { VECTOR_BYTES = 64 };
typedef __m512i Vector;

static inline Vector vector_of(char c) {
  return _mm512_set1_epi8(c);
}

static inline uint64_t vector_equal(Vector a, Vector b) {
  return _mm512_cmpeq_epi8_mask(a, b);
}

// Half a vector holds any number, and leaves the mask a clear bit to end on.
static inline uint64_t digits_at(const char *p) {
  __m256i value = _mm256_sub_epi8(_mm256_loadu_si256((const __m256i *)p), _mm256_set1_epi8('0'));
  return _mm256_cmple_epu8_mask(value, _mm256_set1_epi8(9));
}

#elif defined(MATCHER_AVX2)
#include <immintrin.h>

enum { VECTOR_BYTES = 32 };
typedef __m256i Vector;

static inline Vector vector_of(char c) {
  return _mm256_set1_epi8(c);
}

static inline uint64_t vector_equal(Vector a, Vector b) {
  return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b));
}

static inline uint64_t digits_at(const char *p) {
  Vector value = _mm256_sub_epi8(_mm256_loadu_si256((const __m256i *)p), vector_of('0'));
  return vector_equal(_mm256_min_epu8(value, vector_of(9)), value);
}

#elif defined(__aarch64__)
#include <arm_neon.h>

// Two registers, since a mask costs no more for both than for one.
enum { VECTOR_BYTES = 32 };
typedef uint8x16x2_t Vector;

static inline Vector vector_of(char c) {
  return (Vector){{vdupq_n_u8((uint8_t)c), vdupq_n_u8((uint8_t)c)}};
}

// NEON has no instruction for this. Each byte keeps a bit of its own, and neighbours are added three times.
static inline uint64_t vector_mask(uint8x16_t low, uint8x16_t high) {
  const uint8x16_t BITS = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
  uint8x16_t sums = vpaddq_u8(vandq_u8(low, BITS), vandq_u8(high, BITS));
  sums = vpaddq_u8(sums, sums);
  return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint64_t vector_equal(Vector a, Vector b) {
  return vector_mask(vceqq_u8(a.val[0], b.val[0]), vceqq_u8(a.val[1], b.val[1]));
}

static inline uint8x16_t digit_bytes(const char *p) {
  return vcltq_u8(vsubq_u8(vld1q_u8((const uint8_t *)p), vdupq_n_u8('0')), vdupq_n_u8(10));
}

static inline uint64_t digits_at(const char *p) {
  return vector_mask(digit_bytes(p), digit_bytes(p + sizeof(uint8x16_t)));
}

#else // The compiler's own vectors, which every 64-bit processor has.

enum { VECTOR_BYTES = 16 };
typedef unsigned char Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t VectorWords __attribute__((vector_size(VECTOR_BYTES)));

static inline Vector vector_of(char c) {
  return (Vector){0} + (unsigned char)c;
}

// Gives each byte a bit of its own, then adds the bytes of each word up in the top one.
static inline uint64_t vector_mask(VectorWords lanes) {
  const uint64_t BITS = 0x8040201008040201U, SUM = 0x0101010101010101U;
  return (lanes[0] & BITS) * SUM >> 56 | (lanes[1] & BITS) * SUM >> 56 << 8;
}

static inline uint64_t vector_equal(Vector a, Vector b) {
  return vector_mask((VectorWords)(a == b));
}

static inline uint64_t digits_at(const char *p) {
  Vector v;
  memcpy(&v, p, sizeof v);
  return vector_mask((VectorWords)(v - '0' < 10));
}
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "masks and digits are read as little-endian words");

static inline Vector vector_load(const char *p) {
  Vector v;
  memcpy(&v, p, sizeof v);
  return v;
}

static inline uint64_t vector_find(Vector v, char c) {
  return vector_equal(v, vector_of(c));
}
