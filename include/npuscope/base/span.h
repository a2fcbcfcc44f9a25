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

/* A union that also tells how much of it lies before an instant. Spans that only touch stay apart.
 * A zeroed one is empty. */
struct span_index {
    struct span_union spans;
    ARRAY(int64_t) before_ns; /* The length of the spans before each. */
};

/* Spans come in order of start. Returns false if this one was merged into the last. */
bool span_index_add(struct span_index *index, struct span span);

/* O(log spans). */
int64_t span_index_until(const struct span_index *index, int64_t time_ns);

static inline int64_t span_index_within(const struct span_index *index, struct span span)
{
    return span_index_until(index, span.end_ns) - span_index_until(index, span.start_ns);
}

void span_index_free(struct span_index *index);

#endif
