/* The memory tables of a unified database. */
#include "loader.h"

static int64_t size_of(const struct database_rows *rows, int column)
{
    int64_t size_bytes = database_integer(rows, column);
    return size_bytes >= 0 && size_bytes <= MAX_TIME_NS ? size_bytes : NO_VALUE;
}

/* Every select below starts with the same three columns. */
static struct memory_record record_of(const struct database_rows *rows, uint32_t component)
{
    return (struct memory_record){.time_ns = loader_instant(rows, 0),
                                  .device = database_index(rows, 1),
                                  .reserved_bytes = size_of(rows, 2),
                                  .allocated_bytes = NO_VALUE,
                                  .active_bytes = NO_VALUE,
                                  .component = component};
}

static void read_framework_totals(struct loader *loader)
{
    struct database_rows *rows = database_select(
        loader->database, "MEMORY_RECORD",
        "timestamp|time_stamp, deviceId|device_id, totalReserved|total_reserved, component, "
        "totalAllocated|total_allocated, totalActive|total_active");
    while (database_next_row(rows)) {
        struct memory_record record = record_of(rows, loader_string(loader, rows, 3));
        record.allocated_bytes = size_of(rows, 4);
        record.active_bytes = size_of(rows, 5);
        if (record.time_ns != NO_VALUE) {
            array_add(&loader->capture->memory_records, record);
        }
    }
    database_end(rows);
}

/* These are the APP rows of memory_record.csv. */
static void read_process_totals(struct loader *loader)
{
    struct capture *capture = loader->capture;
    uint32_t component = store_intern_string(capture->store, "APP");
    struct database_rows *rows =
        database_select(loader->database, "NPU_MEM", "timestampNs, deviceId, hbm, ddr, type");
    while (database_next_row(rows)) {
        struct memory_record record = record_of(rows, component);
        record.reserved_bytes =
            number_max(record.reserved_bytes, 0) + number_max(size_of(rows, 3), 0);
        if (record.time_ns != NO_VALUE &&
            text_is(capture_text(capture, loader_string(loader, rows, 4)), "app")) {
            array_add(&capture->memory_records, record);
        }
    }
    database_end(rows);
}

static void read_module_totals(struct loader *loader)
{
    struct map modules = {0};
    loader_read_enum(loader, "ENUM_MODULE", &modules);
    struct database_rows *rows = database_select(loader->database, "NPU_MODULE_MEM",
                                                 "timestampNs, deviceId, totalReserved, moduleId");
    while (database_next_row(rows)) {
        struct memory_record record = record_of(rows, loader_enum(&modules, rows, 3));
        if (record.time_ns != NO_VALUE) {
            array_add(&loader->capture->module_memory, record);
        }
    }
    database_end(rows);
    map_free(&modules);
}

static void read_allocations(struct loader *loader)
{
    struct database_rows *rows = database_select(
        loader->database, "OP_MEMORY",
        "allocationTime|allocation_time, releaseTime|release_time, size, name, deviceId|device_id");
    while (database_next_row(rows)) {
        array_add(&loader->capture->allocations,
                  (struct allocation){.start_ns = loader_instant(rows, 0),
                                      .release_ns = loader_instant(rows, 1),
                                      .size_bytes = size_of(rows, 2),
                                      .name = loader_string(loader, rows, 3),
                                      .device = database_index(rows, 4)});
    }
    database_end(rows);
}

void unified_read_memory(struct loader *loader)
{
    read_framework_totals(loader);
    read_process_totals(loader);
    read_module_totals(loader);
    read_allocations(loader);
}
