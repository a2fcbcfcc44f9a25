/* history.h - one device's allocator over time. State s is the one after s events. */
#ifndef NPUSCOPE_ARTIFACT_FAILURE_HISTORY_H
#define NPUSCOPE_ARTIFACT_FAILURE_HISTORY_H

#include "npuscope/artifact/snapshot.h"
#include "stacks.h"

/* A block. It is live in the states from `born` to just before `died`. */
struct history_block {
    uint64_t address;
    int64_t size_bytes;
    uint32_t born;
    uint32_t died;
    uint32_t stack;
};

/* Memory that the driver gave or took back. */
struct reservation {
    uint64_t address;
    int64_t change_bytes;
    uint32_t state; /* The first in which it holds. */
    bool is_expandable;
};

struct level {
    int64_t live_bytes;
    int64_t reserved_bytes;
};

struct history_of_device {
    struct stacks *stacks;
    struct snapshot_device row;
    uint32_t last_state;
    struct level *levels; /* By state. */
    uint32_t *allocating; /* By event: the stack of an `alloc`, else NO_INDEX. */
    ARRAY(struct history_block) blocks;
    ARRAY(struct reservation) segments; /* The final ones. */
    ARRAY(struct reservation) reservations;
    ARRAY(struct snapshot_oom) ooms; /* Latest first. */
};

static inline bool block_is_live(const struct history_block *block, uint32_t state)
{
    return block->born <= state && state < block->died;
}

/* Adds the device's rows to every table of the snapshot. */
void history_store(struct history_of_device *history);

/* Adds those of the map of segments in one state. */
void history_store_segments(const struct history_of_device *history, enum moment moment,
                            uint32_t state);

#endif
