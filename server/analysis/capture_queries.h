/* capture_queries.h - small things that several analyses ask of a capture. */
#ifndef NPUSCOPE_ANALYSIS_CAPTURE_QUERIES_H
#define NPUSCOPE_ANALYSIS_CAPTURE_QUERIES_H

#include <assert.h>

#include "npuscope/model/capture.h"

/* For a row that may name no device. */
static inline uint32_t device_or_default(const struct capture *capture, uint32_t device)
{
    return device != NO_INDEX ? device : capture->summary.device;
}

static inline bool kernel_is_unfinished(const struct capture *capture, const struct kernel *kernel)
{
    return kernel->slice != NO_INDEX && capture->slices.items[kernel->slice].is_unfinished;
}

/* O(slices) if it has none. */
static inline bool has_slice_with_role(const struct capture *capture, unsigned roles)
{
    for (size_t id = 0; id < capture->slices.count; id++) {
        if (slice_has_role(&capture->slices.items[id], roles)) {
            return true;
        }
    }
    return false;
}

/* Starts a result with the rows that a reader took from the vendor's results, if there are any. */
static inline void adopt_rows(struct capture *capture, const struct table *vendor_table,
                              const struct table *table)
{
    assert(vendor_table->row_size == table->row_size);
    struct table_view view = capture_view(capture, vendor_table);
    for (size_t i = 0; i < view.count; i++) {
        store_append(capture->store, table, table_row(&view, i));
    }
    store_take(capture->store, vendor_table, NULL, 0);
}

#endif
