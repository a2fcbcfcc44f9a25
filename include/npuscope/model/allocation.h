/* allocation.h - device memory as the framework recorded it. Unknown numbers are NO_VALUE or
 * NO_INDEX, and names are string ids. */
#ifndef NPUSCOPE_MODEL_ALLOCATION_H
#define NPUSCOPE_MODEL_ALLOCATION_H

#include <stdint.h>

/* The totals of one component at one moment. */
struct memory_record {
    int64_t time_ns;
    int64_t allocated_bytes;
    int64_t reserved_bytes;
    int64_t active_bytes;
    uint32_t component; /* PTA, GE, PTA+GE, APP; or a CANN module such as HCCL. */
    uint32_t device;
    int64_t change_bytes; /* What led to `allocated_bytes`; 0 if the input does not say. */
};

/* For sort_items(): by device, component and time. */
int memory_record_order(const void *a, const void *b, const void *context);

/* One block. Either time is unknown if it lies outside the profile. */
struct allocation {
    int64_t start_ns;
    int64_t release_ns;
    int64_t size_bytes;
    uint32_t name; /* The operator that asked for it. */
    uint32_t device;
};

#endif
