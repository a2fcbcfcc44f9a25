/* memory_record.csv, npu_module_mem.csv and operator_memory.csv. */
#include <math.h>

#include "tables.h"

/* Each size has two columns here: torch_npu writes MB where msprof writes KB. */
enum {
    RECORD_COMPONENT,
    RECORD_TIME,
    RECORD_DEVICE,
    RECORD_RESERVED,
    RECORD_ALLOCATED = RECORD_RESERVED + 2,
    RECORD_ACTIVE = RECORD_ALLOCATED + 2
};

static const char *const record_columns[] = {
    "Component",           "Timestamp(us)",      "Device Type|Device|Device_id",
    "Total Reserved(MB)",  "Total Reserved(KB)", "Total Allocated(MB)",
    "Total Allocated(KB)", "Total Active(MB)",   "Total Active(KB)",
};

static int64_t bytes_of(double size, double unit_bytes)
{
    double bytes = round(size * unit_bytes);
    return bytes >= 0 && bytes <= (double)MAX_TIME_NS ? (int64_t)bytes : NO_VALUE;
}

static int64_t total_of(struct csv_reader *csv, size_t column)
{
    return csv_has_column(csv, column) ? bytes_of(csv_real(csv, column), 1 << 20)
                                       : bytes_of(csv_real(csv, column + 1), 1 << 10);
}

static uint32_t device_of(struct capture *capture, const struct csv_reader *csv, size_t column)
{
    uint32_t device = tables_device(csv, column);
    if (capture->summary.device == NO_INDEX) {
        capture->summary.device = device;
    }
    return device;
}

static bool read_record(struct csv_reader *csv, struct capture *capture,
                        struct memory_record *record)
{
    *record = (struct memory_record){.time_ns = csv_instant_ns(csv, RECORD_TIME)};
    if (record->time_ns == NO_VALUE) {
        csv_reject_row(csv, "it has no time");
        return false;
    }
    record->component = tables_string(capture, csv, RECORD_COMPONENT);
    record->device = device_of(capture, csv, RECORD_DEVICE);
    record->reserved_bytes = total_of(csv, RECORD_RESERVED);
    record->allocated_bytes = total_of(csv, RECORD_ALLOCATED);
    record->active_bytes = total_of(csv, RECORD_ACTIVE);
    return true;
}

static bool take_record(struct csv_reader *csv, void *context)
{
    struct capture *capture = context;
    struct memory_record record;
    if (!read_record(csv, capture, &record)) {
        return false;
    }
    array_add(&capture->memory_records, record);
    return true;
}

static bool take_module_record(struct csv_reader *csv, void *context)
{
    struct capture *capture = context;
    struct memory_record record;
    if (!read_record(csv, capture, &record)) {
        return false;
    }
    array_add(&capture->module_memory, record);
    return true;
}

bool tables_read_memory_records(const struct read_input *input, struct capture *capture)
{
    static const struct table_form form = {record_columns, COUNT_OF(record_columns), 2, NULL,
                                           take_record};
    /* A database of msprof has only the totals of the process; the table has those and more. */
    size_t before = capture->memory_records.count;
    for (size_t i = 0; i < before; i++) {
        if (capture->memory_records.items[i].allocated_bytes != NO_VALUE) {
            return false;
        }
    }
    if (!tables_scan(input, capture, &form, capture)) {
        return false;
    }
    struct memory_record *records = capture->memory_records.items;
    capture->memory_records.count -= before;
    memmove(records, records + before, capture->memory_records.count * sizeof *records);
    return true;
}

bool tables_read_module_memory(const struct read_input *input, struct capture *capture)
{
    static const struct table_form form = {record_columns, COUNT_OF(record_columns), 2, NULL,
                                           take_module_record};
    return capture->module_memory.count == 0 && tables_scan(input, capture, &form, capture);
}

static bool take_allocation(struct csv_reader *csv, void *context)
{
    struct capture *capture = context;
    struct allocation allocation = {.size_bytes = bytes_of(fabs(csv_real(csv, 1)), 1 << 10)};
    if (allocation.size_bytes == NO_VALUE) {
        csv_reject_row(csv, "it has no size");
        return false;
    }
    allocation.name = tables_string(capture, csv, 0);
    allocation.start_ns = csv_instant_ns(csv, 2);
    allocation.release_ns = csv_instant_ns(csv, 3);
    allocation.device = device_of(capture, csv, 4);
    array_add(&capture->allocations, allocation);
    return true;
}

bool tables_read_allocations(const struct read_input *input, struct capture *capture)
{
    static const char *const columns[] = {"Name", "Size(KB)", "Allocation Time(us)",
                                          "Release Time(us)", "Device Type|Device|Device_id"};
    static const struct table_form form = {columns, COUNT_OF(columns), 3, NULL, take_allocation};
    return capture->allocations.count == 0 && tables_scan(input, capture, &form, capture);
}
