#include "kernel_spans.h"

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

struct span_union kernel_spans_of(const struct capture *capture, kernel_predicate keep)
{
    struct map verdicts = {0};
    ARRAY(struct span) spans = {0};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        uint64_t key = map_pair(kernel->name, kernel->core_type * DUTY_COUNT + kernel->duty);
        uint32_t is_kept = map_get(&verdicts, key);
        if (is_kept == NO_INDEX) {
            is_kept = map_get_or_put(&verdicts, key, keep(capture, kernel));
        }
        if (is_kept) {
            array_add(&spans,
                      (struct span){kernel->start_ns, kernel->start_ns + kernel->duration_ns});
        }
    }
    sort_items(spans.items, spans.count, sizeof *spans.items, sort_by_leading_int64, NULL);
    struct span_union merged = {0};
    for (size_t i = 0; i < spans.count; i++) {
        span_union_add(&merged, spans.items[i]);
    }
    array_free(&spans);
    map_free(&verdicts);
    return merged;
}

int64_t kernel_spans_alone_ns(const struct capture *capture, kernel_predicate own,
                              kernel_predicate others)
{
    struct span_union kept = kernel_spans_of(capture, own);
    struct span_union beside = kernel_spans_of(capture, others);
    struct span_union alone = {0};
    span_union_subtract(&kept, &beside, &alone);
    int64_t alone_ns = span_union_length_ns(&alone);
    array_free(&kept);
    array_free(&beside);
    array_free(&alone);
    return alone_ns;
}
