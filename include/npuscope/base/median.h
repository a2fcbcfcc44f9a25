/* median.h - the middle of some values. */
#ifndef NPUSCOPE_BASE_MEDIAN_H
#define NPUSCOPE_BASE_MEDIAN_H

#include <assert.h>

#include "npuscope/base/sort.h"

/* Where it lies among `count` sorted items, of any type. Of two in the middle it is the lower. */
static inline size_t median_place(size_t count)
{
    assert(count > 0);
    return (count - 1) / 2;
}

/* The same once the item at `own` is taken out. */
static inline size_t median_place_without(size_t count, size_t own)
{
    size_t place = median_place(count - 1);
    return place + (own <= place);
}

struct median {
    int64_t lower; /* One of the values, as is the next. With an odd count they are the same. */
    int64_t upper;
    int64_t value; /* Halfway between them. */
};

/* Leaves the values sorted. */
static inline struct median median_of(int64_t *values, size_t count)
{
    sort_items(values, count, sizeof *values, sort_by_leading_int64, NULL);
    int64_t lower = values[median_place(count)];
    int64_t upper = values[count / 2];
    return (struct median){lower, upper,
                           lower + (int64_t)(((uint64_t)upper - (uint64_t)lower) / 2)};
}

#endif
