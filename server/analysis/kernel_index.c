#include "npuscope/analysis/kernel_index.h"

#include "npuscope/analysis/analysis.h"
#include "npuscope/base/sort.h"

struct entry {
    uint32_t slice;
    uint32_t kernel;
};

static const struct table entry_table = {"kernel_index", sizeof(struct entry)};

/* Entries and metrics both lead with the uint32_t that they are ordered by. */
_Static_assert(offsetof(struct kernel_metric, kernel) == 0, "the key comes first");

static int order_by_key(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static size_t count_below(const void *rows, size_t count, size_t row_size, uint32_t key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)rows + middle * row_size) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void kernel_index_build(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    ARRAY(struct entry) entries = {0};
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        if (capture->kernels.items[i].slice != NO_INDEX) {
            array_add(&entries, (struct entry){capture->kernels.items[i].slice, i});
        }
    }
    sort_items(entries.items, entries.count, sizeof *entries.items, order_by_key, NULL);
    store_take_array(capture->store, &entry_table, &entries);
    sort_items(capture->kernel_metrics.items, capture->kernel_metrics.count,
               sizeof(struct kernel_metric), order_by_key, NULL);
}

const struct analysis kernel_index_analysis = {
    .name = "kernel_index", .after = {"links"}, .of_capture = kernel_index_build};

uint32_t kernel_index_find(const struct capture *capture, uint32_t slice)
{
    size_t count;
    const struct entry *entries = store_rows(capture->store, &entry_table, &count);
    size_t at = count_below(entries, count, sizeof *entries, slice);
    return at < count && entries[at].slice == slice ? entries[at].kernel : NO_INDEX;
}

size_t kernel_index_metrics(const struct capture *capture, uint32_t kernel, size_t *end)
{
    const struct kernel_metric *metrics = capture->kernel_metrics.items;
    *end = count_below(metrics, capture->kernel_metrics.count, sizeof *metrics, kernel + 1);
    return count_below(metrics, *end, sizeof *metrics, kernel);
}
