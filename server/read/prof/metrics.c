#include "metrics.h"

#include <math.h>

#include "frequency.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"

enum {
    IMPLAUSIBLE_FACTOR = 10
};

struct keyed_kernel {
    uint64_t key;
    int64_t start_ns;
    uint32_t kernel;
    uint32_t taken; /* In the first with its key: how many of them have been given. */
};

static uint64_t key_of(const struct kernel_finder *finder, struct task_key key)
{
    key.batch = finder->by_batch ? key.batch : 0;
    return task_key_hash(key);
}

static int order_kernels(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct keyed_kernel *x = a;
    const struct keyed_kernel *y = b;
    return x->key != y->key ? COMPARE(x->key, y->key) : COMPARE(x->start_ns, y->start_ns);
}

void kernel_finder_build(struct kernel_finder *finder, const struct profile *profile,
                         uint32_t device, bool by_batch)
{
    *finder = (struct kernel_finder){.by_batch = by_batch};
    for (size_t i = 0; i < profile->tasks.count; i++) {
        const struct task *task = &profile->tasks.items[i];
        if (task->kernel != NO_INDEX && task->key.device == device) {
            array_add(&finder->kernels, (struct keyed_kernel){key_of(finder, task->key),
                                                              task->start_ns, task->kernel});
        }
    }
    sort_items(finder->kernels.items, finder->kernels.count, sizeof *finder->kernels.items,
               order_kernels, NULL);
}

void kernel_finder_free(struct kernel_finder *finder)
{
    array_free(&finder->kernels);
}

/* Counts the kernels with a lower key, or with `key` and a start up to `time_ns`. */
static size_t count_up_to(const struct kernel_finder *finder, uint64_t key, int64_t time_ns)
{
    struct keyed_kernel probe = {key, time_ns};
    size_t low = 0;
    size_t high = finder->kernels.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (order_kernels(&finder->kernels.items[middle], &probe, NULL) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint32_t kernel_with_key(const struct kernel_finder *finder, size_t place, uint64_t key)
{
    bool has_key = place < finder->kernels.count && finder->kernels.items[place].key == key;
    return has_key ? finder->kernels.items[place].kernel : NO_INDEX;
}

uint32_t kernel_finder_at(const struct kernel_finder *finder, struct task_key key, int64_t time_ns)
{
    uint64_t hash = key_of(finder, key);
    size_t next = count_up_to(finder, hash, time_ns);
    uint32_t started = next > 0 ? kernel_with_key(finder, next - 1, hash) : NO_INDEX;
    return started != NO_INDEX ? started : kernel_with_key(finder, next, hash);
}

uint32_t kernel_finder_take(struct kernel_finder *finder, struct task_key key)
{
    uint64_t hash = key_of(finder, key);
    size_t first = count_up_to(finder, hash, NO_VALUE);
    if (kernel_with_key(finder, first, hash) == NO_INDEX) {
        return NO_INDEX;
    }
    return kernel_with_key(finder, first + finder->kernels.items[first].taken++, hash);
}

void metrics_add(struct capture *capture, uint32_t kernel, uint32_t name, double value)
{
    if (isfinite(value)) {
        array_add(&capture->kernel_metrics, (struct kernel_metric){kernel, name, value});
    }
}

void metrics_note_cycles(const struct profile *profile, const struct side *device,
                         struct capture *capture, uint32_t kernel, enum core core, double cycles)
{
    const struct kernel *row = &capture->kernels.items[kernel];
    if (device->core_counts[core] <= 0 || row->duration_ns == 0) {
        return;
    }
    double mhz = frequency_at(device, row->start_ns + row->duration_ns);
    double capacity = mhz * (double)device->core_counts[core] * (double)row->duration_ns / 1000;
    if (core == CORE_CUBE && metrics_are_split(profile->folder)) {
        metrics_add(capture, kernel, store_intern_string(capture->store, "cube_utilization(%)"),
                    100 * cycles / capacity);
    }
    if (cycles > IMPLAUSIBLE_FACTOR * capacity) {
        char *name = memory_copy_string(capture_string(capture, row->name));
        warning_add(capture->store, WARNING_IMPLAUSIBLE_COUNTERS, 1, NULL, NO_VALUE,
                    "The hardware counters of %.200s give far more core time than it lasted. Do "
                    "not trust its counter figures; its duration is not affected.",
                    name);
        free(name);
    }
}

void metrics_report_unmatched(struct store *store, int64_t count)
{
    warning_add(store, WARNING_COUNTERS_WITHOUT_KERNEL, count, NULL, NO_VALUE,
                "Hardware counters that match no kernel were left out.");
}
