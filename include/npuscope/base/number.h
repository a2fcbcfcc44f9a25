/* number.h - numbers read exactly from their text, and the values that mean "none". Pure. */
#ifndef NPUSCOPE_BASE_NUMBER_H
#define NPUSCOPE_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

#define NO_VALUE INT64_MIN  /* An int64_t that is not known. A double uses NAN. */
#define NO_INDEX UINT32_MAX /* A uint32_t index or small number that is not known. */

/* Readers keep instants and durations within this of 0, so that sums and differences of two
 * cannot overflow. As an instant it lies in the year 2096. */
#define MAX_TIME_NS INT64_C(4000000000000000000)

/* Each takes the whole text, with no white space, or fails. */
MUST_CHECK bool number_parse_integer(struct text text, int64_t *value);
MUST_CHECK bool number_parse_unsigned(struct text text, uint64_t *value);
MUST_CHECK bool number_parse_real(struct text text, double *value); /* Finite decimals only. */

/* A whole number, also as programs that keep all numbers as doubles write it: 12.0 or 1.2e1. */
MUST_CHECK bool number_parse_whole(struct text text, int64_t *value);

/* Reads a decimal, with or without an exponent, times 10^`scale`. It never passes through a
 * double, and rounds half away from zero. Fails past MAX_TIME_NS. */
MUST_CHECK bool number_parse_scaled(struct text text, int scale, int64_t *value);

MUST_CHECK static inline bool number_parse_microseconds(struct text text, int64_t *ns)
{
    return number_parse_scaled(text, 3, ns);
}

static inline int64_t number_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t number_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For totals over untrusted input: stops at the largest value rather than overflowing. */
static inline int64_t number_add(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum)) {
        return a < 0 ? -INT64_MAX : INT64_MAX;
    }
    return sum;
}

/* -1, 0 or 1, for comparators. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
