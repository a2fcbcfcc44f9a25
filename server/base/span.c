#include "npuscope/base/span.h"

#include "npuscope/base/number.h"

void span_union_add(struct span_union *set, struct span span)
{
    if (set->count > 0 && span.start_ns <= array_last(set)->end_ns) {
        array_last(set)->end_ns = number_max(array_last(set)->end_ns, span.end_ns);
    } else {
        array_add(set, span);
    }
}

int64_t span_union_length_ns(const struct span_union *set)
{
    int64_t length_ns = 0;
    for (size_t i = 0; i < set->count; i++) {
        length_ns += set->items[i].end_ns - set->items[i].start_ns;
    }
    return length_ns;
}

void span_union_subtract(const struct span_union *a, const struct span_union *b,
                         struct span_union *result)
{
    result->count = 0;
    size_t next = 0;
    for (size_t i = 0; i < a->count; i++) {
        struct span rest = a->items[i];
        for (; next < b->count && b->items[next].start_ns < rest.end_ns; next++) {
            struct span cut = b->items[next];
            if (cut.start_ns > rest.start_ns) {
                span_union_add(result, (struct span){rest.start_ns, cut.start_ns});
            }
            rest.start_ns = number_max(rest.start_ns, cut.end_ns);
            if (cut.end_ns > rest.end_ns) {
                break; /* It may cut the next span too. */
            }
        }
        if (rest.start_ns < rest.end_ns) {
            span_union_add(result, rest);
        }
    }
}
