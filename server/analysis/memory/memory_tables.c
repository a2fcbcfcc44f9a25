/* The columns of the memory tables, and curves reduced to a width. */
#include "npuscope/analysis/memory_use.h"
#include "npuscope/base/sort.h"

static const struct column series_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct memory_series, component, COLUMN_STRING | OR_NULL,
           "Whose memory it is: PTA, GE, PTA+GE, APP..."),
    COLUMN(struct memory_series, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct memory_series, peak_allocated_bytes, COLUMN_INTEGER | OR_NULL,
           "The most that it had allocated."),
    COLUMN(struct memory_series, peak_reserved_bytes, COLUMN_INTEGER | OR_NULL,
           "The most that it had reserved."),
    COLUMN(struct memory_series, peak_ns, COLUMN_INSTANT, "When its use first peaked."),
    COLUMN(struct memory_series, live_bytes, COLUMN_INTEGER | OR_NULL,
           "In the live blocks. The rest of the peak was allocated before the profile began."),
    COLUMN(struct memory_series, growth_per_step_bytes, COLUMN_INTEGER | OR_NULL,
           "The median over two or more steps."),
    COLUMN(struct memory_series, samples, COLUMN_INDEX, "How many records it has."),
};

const struct table memory_series_table =
    TABLE("memory", struct memory_series, series_columns, "MemorySeries",
          "One component on one device. Its use is what is allocated, else what is reserved. The "
          "first of a device allocates most.");

static const struct column step_columns[] = {
    COLUMN(struct memory_step, step, COLUMN_INDEX, "The step's number."),
    COLUMN(struct memory_step, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct memory_step, component, COLUMN_STRING | OR_NULL, "Whose memory it is."),
    COLUMN(struct memory_step, start_bytes, COLUMN_INTEGER | OR_NULL,
           "At the step's start; null if no record tells."),
    COLUMN(struct memory_step, end_bytes, COLUMN_INTEGER, "At its end."),
    COLUMN(struct memory_step, peak_bytes, COLUMN_INTEGER, "The most in between."),
    COLUMN(struct memory_step, growth_bytes, COLUMN_INTEGER | OR_NULL, "End less start."),
};

const struct table memory_step_table =
    TABLE("memory_step", struct memory_step, step_columns, "MemoryStep",
          "The use of one component in the host range of one step.");

static const struct column block_columns[] = {
    COLUMN_AS("name", struct live_block, allocation.name, COLUMN_STRING | OR_NULL,
              "The operator that asked for it."),
    COLUMN_AS("device", struct live_block, allocation.device, COLUMN_INDEX | OR_NULL,
              "The device's number."),
    COLUMN_AS("size_bytes", struct live_block, allocation.size_bytes, COLUMN_INTEGER,
              "Of the block."),
    COLUMN_AS("start_ns", struct live_block, allocation.start_ns, COLUMN_INSTANT | OR_NULL,
              "When it was allocated."),
    COLUMN_AS("release_ns", struct live_block, allocation.release_ns, COLUMN_INSTANT | OR_NULL,
              "When it was released."),
    COLUMN(struct live_block, slice, COLUMN_INDEX | OR_NULL, "That call of the operator."),
};

const struct table live_block_table =
    TABLE("live_block", struct live_block, block_columns, "LiveBlock",
          "A block that was allocated at its device's peak. Largest first.");

static const struct column module_columns[] = {
    COLUMN(struct memory_record, component, COLUMN_STRING | OR_NULL, "The module, such as HCCL."),
    COLUMN(struct memory_record, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN_AS("peak_reserved_bytes", struct memory_record, reserved_bytes, COLUMN_INTEGER,
              "The most that it reserved."),
    COLUMN_AS("peak_ns", struct memory_record, time_ns, COLUMN_INSTANT | OR_NULL, "When that was."),
};

const struct table memory_module_table =
    TABLE("memory_module", struct memory_record, module_columns, "MemoryModule",
          "The most that one CANN module reserved. Largest first.");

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
