/* span.h - arithmetic on half-open time spans. Pure. */
#ifndef NPUSCOPE_BASE_SPAN_H
#define NPUSCOPE_BASE_SPAN_H

#include <stddef.h>
#include <stdint.h>

#include "npuscope/base/array.h"
#include "npuscope/base/number.h"

/* Covers [start_ns, end_ns). Both are within MAX_TIME_NS of 0. */
struct span {
    int64_t start_ns;
    int64_t end_ns;
};

/* A union that keeps only how far it reaches. Spans come in order of start; returns the time that
 * this one adds. */
static inline int64_t span_reach(int64_t *reach_ns, struct span span)
{
    int64_t added_ns = number_max(span.end_ns - number_max(span.start_ns, *reach_ns), 0);
    *reach_ns = number_max(*reach_ns, span.end_ns);
    return added_ns;
}

/* Spans in order that neither overlap nor touch. A zeroed one is empty; release with array_free().
 */
struct span_union {
    struct span *items;
    size_t count;
    size_t capacity;
};

/* Spans come in order of start. One of no length is kept: it still marks where work began. */
void span_union_add(struct span_union *set, struct span span);

int64_t span_union_length_ns(const struct span_union *set);

/* Replaces `result` by the parts of `a` outside `b`, in O(a + b). */
void span_union_subtract(const struct span_union *a, const struct span_union *b,
                         struct span_union *result);

#endif
