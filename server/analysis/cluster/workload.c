#include "workload.h"

#include "npuscope/base/sort.h"
#include "steps/parts.h"

struct workload workload_of(const struct capture *capture, uint32_t device)
{
    struct work_list work =
        capture->slices.count > 0 ? work_of_timeline(capture) : work_of_tables(capture);
    sort_items(work.items, work.count, sizeof *work.items, sort_by_leading_int64, NULL);
    struct workload workload = {0};
    for (size_t i = 0; i < work.count; i++) {
        struct span span = {work.items[i].start_ns, work.items[i].end_ns};
        if (device == NO_INDEX || work.items[i].device == device) {
            span_index_add(&workload.busy, span);
            if (work.items[i].kind == WORK_COMPUTING) {
                span_index_add(&workload.computing, span);
            }
        }
    }
    array_free(&work);
    return workload;
}

void workload_free(struct workload *workload)
{
    span_index_free(&workload->computing);
    span_index_free(&workload->busy);
}
