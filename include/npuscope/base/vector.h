/* vector.h - sixteen bytes at a time.
 *
 * Comparisons are the compiler's vector operators, which give -1 where they hold. Only finding the
 * first such byte needs code for each processor: SSE2 and NEON are always there on x86-64 and
 * 64-bit Arm, so nothing is chosen at run time. NPUSCOPE_PORTABLE takes the path of all others. */
#ifndef NPUSCOPE_BASE_VECTOR_H
#define NPUSCOPE_BASE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    VECTOR_BYTES = 16
};

/* Signed, so that the bytes from 0x80 are below every ASCII character. */
typedef signed char byte_vector __attribute__((vector_size(VECTOR_BYTES)));

static inline byte_vector vector_load(const char *at)
{
    byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* vector_first() gives the index of the first byte that a comparison marked, or VECTOR_BYTES. */
#if defined(__SSE2__) && !defined(NPUSCOPE_PORTABLE)
#include <emmintrin.h>

static inline size_t vector_first(byte_vector marks)
{
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)marks) | 1U << 16);
}

#elif defined(__AARCH64EL__) && !defined(NPUSCOPE_PORTABLE)
#include <arm_neon.h>

static inline size_t vector_first(byte_vector marks)
{
    /* NEON cannot gather one bit from each byte, but a narrowing shift gathers four. */
    uint64_t nibbles = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)marks, 4)), 0);
    return nibbles ? (unsigned)__builtin_ctzll(nibbles) / 4 : VECTOR_BYTES;
}

#else

static inline size_t vector_first(byte_vector marks)
{
    size_t index = 0;
    while (index < VECTOR_BYTES && !marks[index]) {
        index++;
    }
    return index;
}

#endif

/* Compares up to twice VECTOR_BYTES, and may read that many whatever `size` is. */
static inline bool vector_equals(const char *a, const char *b, size_t size)
{
    size_t same = vector_first(vector_load(a) != vector_load(b));
    if (size > VECTOR_BYTES && same == VECTOR_BYTES) {
        same += vector_first(vector_load(a + VECTOR_BYTES) != vector_load(b + VECTOR_BYTES));
    }
    return same >= size;
}

#endif
