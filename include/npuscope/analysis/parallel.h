/* parallel.h - how a job is spread over its ranks: pipeline stages, data-parallel traffic and
 * experts. `capture` is an index into the run's captures. */
#ifndef NPUSCOPE_ANALYSIS_PARALLEL_H
#define NPUSCOPE_ANALYSIS_PARALLEL_H

#include "npuscope/model/run.h"

/* At most one row. NO_INDEX or NAN where unknown. */
struct pipeline {
    int64_t exposed_p2p_ns; /* Of the earliest stage that was uploaded, over its steps. */
    int64_t fill_ns;
    double bubble_ratio;
    double quadrupled_bubble_ratio;
    uint32_t stages;
    uint32_t micro_batches;
    uint32_t capture; /* Of that stage. */
};

/* By capture, for those that have such traffic. */
struct gradient_traffic {
    int64_t exposed_ns;
    int64_t transfer_ns;
    int64_t collectives;
    uint32_t capture;
    uint32_t rank;
    uint32_t slice; /* The most exposed. */
    bool has_group; /* One with a data-parallel role. */
    bool has_gathers;
    bool includes_waiting;
};

/* By step, layer, peers and capture. */
struct expert_load {
    int64_t matmul_ns;
    int64_t tokens;
    int64_t wait_ns;
    uint64_t peers; /* Equal for the ranks that share a block. */
    uint32_t step;
    uint32_t layer;
    uint32_t rank;
    uint32_t capture;
    uint32_t slice;
};

static inline bool expert_loads_are_peers(const struct expert_load *a, const struct expert_load *b)
{
    return a->step == b->step && a->layer == b->layer && a->peers == b->peers;
}

extern const struct table pipeline_table;
extern const struct table gradient_traffic_table;
extern const struct table expert_load_table;

#endif
