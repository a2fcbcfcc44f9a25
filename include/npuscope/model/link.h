/* link.h - links between slices, and the recorded flow events from which some of them come. */
#ifndef NPUSCOPE_MODEL_LINK_H
#define NPUSCOPE_MODEL_LINK_H

#include "npuscope/model/table.h"

struct capture;

enum link_kind {
    /* Host to device. */
    LINK_NODE_TASK,
    LINK_HCCL_OP,
    LINK_MEMCPY_ASYNC,
    LINK_EVENT_RECORD,
    LINK_EVENT_WAIT,
    LINK_MSTX,
    LINK_GPU_KERNEL,
    LINK_GPU_MEMCPY,
    LINK_GPU_MEMSET,
    LINK_GPU_SYNC,
    LINK_GPU_OTHER,
    /* Framework. */
    LINK_TASK_QUEUE,
    LINK_TORCH_NPU,
    LINK_FWDBWD,
    /* A recorded flow of another category, which gives the kind its name. */
    LINK_OTHER,
    LINK_KIND_COUNT
};

extern const char *const link_kind_names[LINK_KIND_COUNT];

/* Sets of kinds. */
#define LINK_BIT(kind) (1U << (kind))
#define HOST_TO_DEVICE_LINKS (LINK_BIT(LINK_TASK_QUEUE) - 1)
#define ALL_LINKS (LINK_BIT(LINK_KIND_COUNT) - 1)

enum link_origin {
    LINK_RECORDED = 1,
    LINK_DERIVED = 2,
    LINK_BOTH = 3
};

struct link {
    uint32_t source; /* Slice ids. */
    uint32_t destination;
    uint32_t kind_name;
    uint8_t kind;   /* enum link_kind */
    uint8_t origin; /* enum link_origin */
};

/* Its rows are in order of destination start, then source start. The owner is the capture. */
extern const struct table link_table;

/* Indexes into the capture's links. */
struct link_list {
    const uint32_t *items;
    size_t count;
};

/* All three are O(log links), and work once the capture is linked. */
struct link_list link_list_from(const struct capture *capture, uint32_t slice);
struct link_list link_list_to(const struct capture *capture, uint32_t slice);

/* How many links have a destination that starts before `time_ns`. They are the first. */
size_t link_count_before(const struct capture *capture, int64_t time_ns);

/* The source of the first link to `slice` with one of `kinds`, or NO_INDEX. */
uint32_t link_source_of(const struct capture *capture, uint32_t slice, unsigned kinds);

/* Orders and indexes the links that the linker has added. */
void link_build_indexes(struct capture *capture);

struct flow_event {
    int64_t time_ns;
    uint64_t id; /* The number itself up to INT64_MAX; else a hash with the top bit set. */
    uint32_t category;
    uint32_t track;
    char phase;           /* 's', 't' or 'f'. */
    bool binds_enclosing; /* It has "bp": "e". */
};

/* What became of the recorded flow events of one category. */
struct flow_count {
    uint32_t category;
    int64_t starts;
    int64_t ends;
    int64_t pairs;
    int64_t unpaired_starts;
    int64_t unpaired_ends;
    int64_t unbound;
};

extern const struct table flow_count_table;

#endif
