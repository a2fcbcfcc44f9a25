#include "npuscope/base/span.h"

#include "npuscope/base/number.h"
#include "npuscope/base/sort.h"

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

bool span_index_add(struct span_index *index, struct span span)
{
    int64_t length_ns = 0;
    if (index->spans.count > 0) {
        struct span last = *array_last(&index->spans);
        if (span.start_ns < last.end_ns) {
            span_union_add(&index->spans, span);
            return false;
        }
        length_ns = *array_last(&index->before_ns) + (last.end_ns - last.start_ns);
    }
    array_add(&index->spans, span);
    array_add(&index->before_ns, length_ns);
    return true;
}

int64_t span_index_until(const struct span_index *index, int64_t time_ns)
{
    const struct span *spans = index->spans.items;
    size_t count = sort_count_below(spans, index->spans.count, sizeof *spans, time_ns);
    return count == 0
               ? 0
               : index->before_ns.items[count - 1] +
                     (number_min(spans[count - 1].end_ns, time_ns) - spans[count - 1].start_ns);
}

void span_index_free(struct span_index *index)
{
    array_free(&index->spans);
    array_free(&index->before_ns);
}
