/* Orders the memory records into series, and sums each up. O(records log records). */
#include <stdio.h>

#include "capture_queries.h"
#include "computed_counter.h"
#include "live_blocks.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    /* Real captures have four components. This bounds the steps times series of a damaged one. */
    MAX_DETAILED_SERIES = 128
};

static void tidy_records(struct capture *capture)
{
    size_t kept = 0;
    for (size_t i = 0; i < capture->memory_records.count; i++) {
        struct memory_record record = capture->memory_records.items[i];
        record.device = device_or_default(capture, record.device);
        if (record.time_ns != NO_VALUE && memory_record_use(&record) >= 0) {
            capture->memory_records.items[kept++] = record;
        }
    }
    capture->memory_records.count = kept;
    sort_items(capture->memory_records.items, kept, sizeof(struct memory_record),
               memory_record_order, NULL);
}

static struct memory_series read_series(const struct capture *capture, uint32_t first)
{
    const struct memory_record *records = capture->memory_records.items;
    struct memory_series series = {NO_VALUE,
                                   NO_VALUE,
                                   NO_VALUE,
                                   NO_VALUE,
                                   NO_VALUE,
                                   .component = records[first].component,
                                   .device = records[first].device,
                                   .first_record = first};
    int64_t peak_bytes = NO_VALUE;
    for (size_t i = first; i < capture->memory_records.count; i++, series.samples++) {
        const struct memory_record *record = &records[i];
        if (record->component != series.component || record->device != series.device) {
            break;
        }
        series.peak_allocated_bytes =
            number_max(series.peak_allocated_bytes, record->allocated_bytes);
        series.peak_reserved_bytes = number_max(series.peak_reserved_bytes, record->reserved_bytes);
        if (memory_record_use(record) > peak_bytes) {
            peak_bytes = memory_record_use(record);
            series.peak_ns = record->time_ns;
        }
    }
    return series;
}

static int order_series(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct memory_series *x = a;
    const struct memory_series *y = b;
    int order = COMPARE(x->device, y->device);
    order = order ? order : COMPARE(y->peak_allocated_bytes, x->peak_allocated_bytes);
    return order ? order : COMPARE(x->samples, y->samples);
}

/* A record holds the total after a change. Where it does not give the change, the block that was
 * allocated or released at that instant does. NO_VALUE if neither is there. */
static int64_t use_before(const struct capture *capture, const struct memory_record *first)
{
    int64_t change = first->change_bytes;
    for (size_t i = 0; change == 0 && i < capture->allocations.count; i++) {
        const struct allocation *block = &capture->allocations.items[i];
        if (block->size_bytes > 0 && device_or_default(capture, block->device) == first->device) {
            change = block->start_ns == first->time_ns     ? block->size_bytes
                     : block->release_ns == first->time_ns ? -block->size_bytes
                                                           : 0;
        }
    }
    return change != 0 && first->allocated_bytes != NO_VALUE && first->allocated_bytes >= change
               ? number_add(first->allocated_bytes, -change)
               : NO_VALUE;
}

/* The use at an instant is that of the last record before it. `*at` moves past the step. */
static struct memory_step read_step(const struct memory_record *records, size_t count, size_t *at,
                                    const struct step *step, int64_t initial_bytes)
{
    while (*at < count && records[*at].time_ns < step->host_start_ns) {
        ++*at;
    }
    int64_t start_bytes = *at > 0 ? memory_record_use(&records[*at - 1]) : initial_bytes;
    struct memory_step row = {start_bytes, start_bytes,     start_bytes,       0,
                              step->step,  records->device, records->component};
    for (; *at < count && records[*at].time_ns < step->host_end_ns; ++*at) {
        row.end_bytes = memory_record_use(&records[*at]);
        row.peak_bytes = number_max(row.peak_bytes, row.end_bytes);
    }
    row.growth_bytes = start_bytes == NO_VALUE ? NO_VALUE : row.end_bytes - start_bytes;
    return row;
}

static void add_steps(struct capture *capture, struct memory_series *series)
{
    size_t step_count;
    const struct step *steps = store_rows(capture->store, &step_table, &step_count);
    const struct memory_record *records = capture->memory_records.items + series->first_record;
    int64_t initial_bytes = use_before(capture, records);
    ARRAY(int64_t) growths = {0};
    /* Host ranges are the same for every device, so the first device's rows serve. */
    for (size_t i = 0, at = 0; i < step_count && steps[i].device == steps->device; i++) {
        if (steps[i].step == NO_INDEX || steps[i].host_start_ns == NO_VALUE ||
            steps[i].host_end_ns <= records->time_ns) {
            continue;
        }
        struct memory_step row = read_step(records, series->samples, &at, &steps[i], initial_bytes);
        uint32_t place = store_append(capture->store, &memory_step_table, &row);
        series->first_step = series->step_count++ ? series->first_step : place;
        if (row.growth_bytes != NO_VALUE) {
            array_add(&growths, row.growth_bytes);
        }
    }
    if (growths.count >= 2) {
        /* The lower median: a first step often allocates what later ones reuse. */
        sort_items(growths.items, growths.count, sizeof(int64_t), sort_by_leading_int64, NULL);
        series->growth_per_step_bytes = growths.items[(growths.count - 1) / 2];
    }
    array_free(&growths);
}

static void add_counter(struct capture *capture, const struct memory_series *series,
                        bool is_reserved)
{
    if ((is_reserved ? series->peak_reserved_bytes : series->peak_allocated_bytes) <= 0) {
        return;
    }
    char name[128];
    snprintf(name, sizeof name, "%.100s %s (bytes)", capture_string(capture, series->component),
             is_reserved ? "reserved" : "allocated");
    uint32_t process = builder_named_process(capture, LAYER_COUNTERS, "Memory", series->device);
    uint32_t track = computed_counter_add(capture, process, name, series->device);
    int64_t shown = NO_VALUE;
    for (size_t i = 0; i < series->samples; i++) {
        const struct memory_record *record =
            &capture->memory_records.items[series->first_record + i];
        int64_t bytes = is_reserved ? record->reserved_bytes : record->allocated_bytes;
        if (bytes != NO_VALUE && (bytes != shown || i + 1 == series->samples)) {
            builder_add_sample(capture, track, record->time_ns, (double)bytes);
            shown = bytes;
        }
    }
}

static int order_by_reserved(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct memory_record *)b)->reserved_bytes,
                   ((const struct memory_record *)a)->reserved_bytes);
}

static void add_modules(struct capture *capture)
{
    struct map places = {0};
    ARRAY(struct memory_record) peaks = {0};
    for (size_t i = 0; i < capture->module_memory.count; i++) {
        const struct memory_record *record = &capture->module_memory.items[i];
        if (record->reserved_bytes <= 0) {
            continue;
        }
        uint32_t place = map_get_or_put(&places, map_pair(record->device, record->component),
                                        (uint32_t)peaks.count);
        if (place >= peaks.count) {
            array_add(&peaks, *record);
        } else if (record->reserved_bytes > peaks.items[place].reserved_bytes) {
            peaks.items[place] = *record;
        }
    }
    map_free(&places);
    sort_items(peaks.items, peaks.count, sizeof *peaks.items, order_by_reserved, NULL);
    store_take_array(capture->store, &memory_module_table, &peaks);
}

void memory_use_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    tidy_records(capture);
    ARRAY(struct memory_series) all = {0};
    for (uint32_t at = 0; at < capture->memory_records.count; at += array_last(&all)->samples) {
        array_add(&all, read_series(capture, at));
    }
    sort_items(all.items, all.count, sizeof *all.items, order_series, NULL);
    for (size_t i = 0; i < all.count && i < MAX_DETAILED_SERIES; i++) {
        add_steps(capture, &all.items[i]);
        /* PTA+GE is the sum of two other tracks. */
        if (capture->slices.count > 0 &&
            !text_is(capture_text(capture, all.items[i].component), "PTA+GE")) {
            add_counter(capture, &all.items[i], false);
            add_counter(capture, &all.items[i], true);
        }
    }
    live_blocks_build(capture, all.items, all.count);
    store_take_array(capture->store, &memory_series_table, &all);
    add_modules(capture);
}
