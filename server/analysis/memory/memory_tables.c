/* The columns of the memory tables, and curves reduced to a width. */
#include "npuscope/analysis/memory_use.h"
#include "npuscope/base/sort.h"

static const struct column series_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id),
    COLUMN(struct memory_series, component, COLUMN_STRING),
    COLUMN(struct memory_series, device, COLUMN_INDEX),
    COLUMN(struct memory_series, peak_allocated_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_series, peak_reserved_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_series, peak_ns, COLUMN_INSTANT),
    COLUMN(struct memory_series, live_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_series, growth_per_step_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_series, samples, COLUMN_INDEX),
};

const struct table memory_series_table = TABLE("memory", struct memory_series, series_columns);

static const struct column step_columns[] = {
    COLUMN(struct memory_step, step, COLUMN_INDEX),
    COLUMN(struct memory_step, device, COLUMN_INDEX),
    COLUMN(struct memory_step, component, COLUMN_STRING),
    COLUMN(struct memory_step, start_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_step, end_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_step, peak_bytes, COLUMN_INTEGER),
    COLUMN(struct memory_step, growth_bytes, COLUMN_INTEGER),
};

const struct table memory_step_table = TABLE("memory_step", struct memory_step, step_columns);

static const struct column block_columns[] = {
    {"name", COLUMN_STRING, offsetof(struct live_block, allocation.name)},
    {"device", COLUMN_INDEX, offsetof(struct live_block, allocation.device)},
    {"size_bytes", COLUMN_INTEGER, offsetof(struct live_block, allocation.size_bytes)},
    {"start_ns", COLUMN_INSTANT, offsetof(struct live_block, allocation.start_ns)},
    {"release_ns", COLUMN_INSTANT, offsetof(struct live_block, allocation.release_ns)},
    COLUMN(struct live_block, slice, COLUMN_INDEX),
};

const struct table live_block_table = TABLE("live_block", struct live_block, block_columns);

static const struct column module_columns[] = {
    COLUMN(struct memory_record, component, COLUMN_STRING),
    COLUMN(struct memory_record, device, COLUMN_INDEX),
    {"peak_reserved_bytes", COLUMN_INTEGER, offsetof(struct memory_record, reserved_bytes)},
    {"peak_ns", COLUMN_INSTANT, offsetof(struct memory_record, time_ns)},
};

const struct table memory_module_table =
    TABLE("memory_module", struct memory_record, module_columns);

enum {
    PICKS_PER_COLUMN = 3
};

/* Adds the telling records of [first, end), in order, and returns the new count. */
static size_t pick(const struct memory_record *records, uint32_t first, uint32_t end,
                   uint32_t *picked, size_t count)
{
    uint32_t least = first;
    uint32_t most = first;
    uint32_t most_reserved = first;
    for (uint32_t i = first; i < end; i++) {
        int64_t use = memory_record_use(&records[i]);
        least = use <= memory_record_use(&records[least]) ? i : least;
        most = use > memory_record_use(&records[most]) ? i : most;
        most_reserved =
            records[i].reserved_bytes > records[most_reserved].reserved_bytes ? i : most_reserved;
    }
    for (uint32_t i = first; i < end; i++) {
        if (i == least || i == most || i == most_reserved || end - first <= PICKS_PER_COLUMN) {
            picked[count++] = i;
        }
    }
    return count;
}

uint32_t *memory_use_curve(const struct capture *capture, const struct memory_series *series,
                           int64_t start_ns, int64_t end_ns, size_t width, size_t *count)
{
    const struct memory_record *records = capture->memory_records.items;
    const struct memory_record *own = records + series->first_record;
    uint32_t last = series->first_record + series->samples - 1;
    start_ns = number_max(start_ns, own->time_ns);
    end_ns = number_min(end_ns, records[last].time_ns);
    uint32_t at = series->first_record +
                  (uint32_t)sort_count_below(own, series->samples, sizeof *own, start_ns);
    uint32_t *picked = bulk_new(width * PICKS_PER_COLUMN + 2, sizeof *picked);
    *count = 0;
    if (at > series->first_record) {
        picked[(*count)++] = at - 1;
    }
    int64_t column_ns = (end_ns - start_ns) / (int64_t)width + 1;
    while (at <= last && records[at].time_ns <= end_ns) {
        uint32_t first = at;
        int64_t column = (records[at].time_ns - start_ns) / column_ns;
        int64_t until_ns = start_ns + column * column_ns;
        until_ns += number_min(column_ns - 1, end_ns - until_ns);
        while (at <= last && records[at].time_ns <= until_ns) {
            at++;
        }
        *count = pick(records, first, at, picked, *count);
    }
    if (at <= last) {
        picked[(*count)++] = at;
    }
    return picked;
}
