/* snapshot.h - PyTorch's allocator snapshot, replayed: what was live when, and who allocated it.
 *
 * Live bytes are requested bytes, since events do not give a block's rounded size. Strings are ids
 * of the store that holds the table. */
#ifndef NPUSCOPE_ARTIFACT_SNAPSHOT_H
#define NPUSCOPE_ARTIFACT_SNAPSHOT_H

#include "npuscope/artifact/artifact.h"
#include "npuscope/base/arena.h"

#define SNAPSHOT_KIND "memory_snapshot"

enum history {
    HISTORY_NONE,
    HISTORY_PARTIAL,
    HISTORY_COMPLETE,
    HISTORY_COUNT
};

enum oom_cause {
    OOM_LIMIT,
    OOM_FRAGMENTATION,
    OOM_DEMAND,
    OOM_CAUSE_COUNT
};

enum moment {
    MOMENT_PEAK,
    MOMENT_OUT_OF_MEMORY, /* The last one. */
    MOMENT_END,
    MOMENT_COUNT
};

enum allocator {
    ALLOCATOR_UNKNOWN,
    ALLOCATOR_NPU,
    ALLOCATOR_CUDA
};

extern const char *const oom_cause_names[OOM_CAUSE_COUNT];
extern const char *const moment_names[MOMENT_COUNT];

struct snapshot_device {
    int64_t event_count;
    int64_t reserved_bytes;
    int64_t live_bytes;
    int64_t stranded_bytes;
    int64_t peak_live_bytes;
    int64_t peak_reserved_bytes;
    int64_t first_reserved_bytes;
    int64_t growth_per_step_bytes;
    uint32_t device;
    uint32_t peak_event;
    uint32_t rises; /* From one iteration to the next. */
    uint32_t positive_rises;
    uint32_t oom_count;
    uint32_t last_oom; /* Its row, or NO_INDEX. */
    uint8_t history;
    uint8_t allocator;
    bool is_expandable;
};

struct snapshot_oom {
    int64_t request_bytes;
    int64_t needed_bytes; /* The segment that the allocator wanted for it. */
    int64_t device_free_bytes;
    int64_t live_bytes;
    int64_t reserved_bytes;
    uint32_t device;
    uint32_t event;
    uint32_t call_site;
    uint8_t cause;
};

/* It leads each row of the tables that describe a device at one moment. Those with the same are
 * adjacent, largest first. */
struct snapshot_place {
    uint32_t device;
    uint32_t moment;
};

/* The live blocks of one call site, or of one whole stack. */
struct snapshot_site {
    struct snapshot_place place;
    int64_t live_bytes;
    int64_t block_count;
    uint32_t call_site;
    uint32_t frames;
};

struct snapshot_segment {
    struct snapshot_place place;
    int64_t size_bytes;
    int64_t live_bytes;
    int64_t largest_gap_bytes;
    uint32_t pieces;
};

/* Its place is the device's end. */
struct snapshot_leak {
    struct snapshot_place place;
    int64_t growth_per_step_bytes;
    int64_t first_bytes;
    int64_t last_bytes;
    uint32_t call_site;
};

struct snapshot_point {
    int64_t live_bytes;
    int64_t reserved_bytes;
    uint32_t device;
    uint32_t event;
};

struct snapshot_step {
    int64_t start_bytes;
    int64_t growth_bytes;
    uint32_t device;
    uint32_t step;
    uint32_t event;
};

extern const struct table snapshot_device_table;
extern const struct table snapshot_oom_table;
extern const struct table snapshot_site_table;
extern const struct table snapshot_stack_table;
extern const struct table snapshot_segment_table;
extern const struct table snapshot_leak_table;
extern const struct table snapshot_point_table;
extern const struct table snapshot_step_table;

/* The rows of such a table at one place. */
struct table_view snapshot_rows_at(const struct store *store, const struct table *table,
                                   struct snapshot_place place);

struct site_change {
    int64_t change_bytes;
    int64_t baseline_bytes;
    int64_t live_bytes;
    struct text call_site;
};

extern const struct table site_change_table;

/* Each call site of either view of sites. The rows are in `arena`, and borrow both stores. */
struct table_view snapshot_compare(struct table_view sites, struct table_view baseline,
                                   struct arena *arena);

/* In the run's store: each device of each snapshot, fullest first. */
struct run_snapshot {
    struct snapshot_device figures;
    int64_t excess_bytes;
    uint32_t capture; /* The artifact's index. */
    uint32_t path;
    uint32_t top_call_site;
    uint32_t excess_call_site;
};

extern const struct table run_snapshot_table;

#endif
