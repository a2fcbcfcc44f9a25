/* memory_use.h - device memory over time: its peak, what made the peak, and whether it grows.
 * Strings are ids of the capture's store; what is not known is NO_VALUE or NO_INDEX. */
#ifndef NPUSCOPE_ANALYSIS_MEMORY_USE_H
#define NPUSCOPE_ANALYSIS_MEMORY_USE_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/capture.h"

/* The records of one component on one device. Its use is what is allocated, or what is reserved
 * where only that is recorded. By device; the first of each is the one that allocates most. */
struct memory_series {
    int64_t peak_allocated_bytes;
    int64_t peak_reserved_bytes;
    int64_t peak_ns;
    int64_t live_bytes;
    int64_t growth_per_step_bytes;
    uint32_t component;
    uint32_t device;
    uint32_t first_record; /* Its stretch of the capture's `memory_records`, in time order. */
    uint32_t samples;
    uint32_t first_step; /* Its stretch of the memory steps. */
    uint32_t step_count;
};

/* The use of one series in the host range of one step. */
struct memory_step {
    int64_t start_bytes;
    int64_t end_bytes;
    int64_t peak_bytes;
    int64_t growth_bytes;
    uint32_t step;
    uint32_t device;
    uint32_t component;
};

/* A block that was allocated at its device's peak. Largest first. */
struct live_block {
    struct allocation allocation;
    uint32_t slice;
};

extern const struct table memory_series_table;
extern const struct table memory_step_table;
extern const struct table live_block_table;
/* The highest record of each CANN module on each device, as a memory_record. Largest first. */
extern const struct table memory_module_table;

/* Picks the records that draw a series `width` columns wide over [start_ns, end_ns]: in each
 * column those with the least and the most use and the most reserved, and the nearest record
 * beyond each end. Returns indexes into `memory_records`; release with bulk_free(). */
uint32_t *memory_use_curve(const struct capture *capture, const struct memory_series *series,
                           int64_t start_ns, int64_t end_ns, size_t width, size_t *count);

static inline int64_t memory_record_use(const struct memory_record *record)
{
    return record->allocated_bytes == NO_VALUE ? record->reserved_bytes : record->allocated_bytes;
}

void memory_use_analyse(struct capture *capture, const struct analysis_settings *settings);

#endif
