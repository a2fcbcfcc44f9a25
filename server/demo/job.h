/* job.h - the shape of the synthetic job: its ranks, its groups and where its faults lie. */
#ifndef NPUSCOPE_DEMO_JOB_H
#define NPUSCOPE_DEMO_JOB_H

#include "npuscope/base/json_writer.h"
#include "npuscope/demo/demo.h"

enum {
    RANKS_PER_HOST = 8,
    FIRST_STEP_NUMBER = 10, /* Profiling starts after a warm-up. */
    GROUP_IDENTIFIER_SIZE = 32,
    NOMINAL_MHZ = 1800,
    THROTTLED_MHZ = 1200,
    DENSE_LAYERS = 2, /* Of the model that is served. The others have experts. */
    SLOW_LAYER_FACTOR = 3
};

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define JOB_START_NS INT64_C(1767225600000000000)

#define SLOW_COMPUTE_FACTOR 1.5
#define SLOW_LINK_FACTOR 0.4
#define SLOW_KERNEL_TYPE "FlashAttentionScoreGrad"
#define RETRANSMISSION_NS (4300 * MILLISECOND)

enum group_role {
    GROUP_WORLD,
    GROUP_TENSOR,
    GROUP_DATA,
    GROUP_PIPELINE,
    GROUP_EMBEDDING, /* The first and last stage, which share the embedding's weights. */
    GROUP_ROLE_COUNT
};

extern const char *const group_role_names[GROUP_ROLE_COUNT];

/* The ranks first, first + stride... */
struct job_group {
    uint32_t number; /* The n of group_name_<n>. */
    uint32_t first;
    uint32_t stride;
    uint32_t size; /* 0 if the rank is in no group of this role. */
    uint32_t place;
};

/* Members that the kind has no use for are NO_INDEX or 0. */
struct fault {
    bool is_planted;
    uint32_t rank; /* For a clock, the first of its host. */
    uint32_t peer;
    uint32_t step; /* From 0. */
    uint32_t layer;
    int64_t offset_ns;
};

struct job {
    struct demo_options options; /* With every count chosen. */
    uint32_t tensor_size;
    uint32_t data_size;
    uint32_t pipeline_size;
    struct fault faults[FAULT_COUNT];
};

MUST_CHECK bool job_plan(const struct demo_options *options, struct job *job, struct error *error);

uint32_t job_stage_of(const struct job *job, uint32_t rank);
struct job_group job_group_of(const struct job *job, enum group_role role, uint32_t rank);
void job_group_identifier(const struct job_group *group, char identifier[GROUP_IDENTIFIER_SIZE]);

static inline uint32_t job_group_member(const struct job_group *group, uint32_t place)
{
    return group->first + place * group->stride;
}

static inline bool job_shares_host(uint32_t a, uint32_t b)
{
    return a / RANKS_PER_HOST == b / RANKS_PER_HOST;
}

static inline bool job_has_fault(const struct job *job, enum demo_fault kind, uint32_t rank)
{
    return job->faults[kind].is_planted && job->faults[kind].rank == rank;
}

/* How far the clock of the rank's host is ahead. */
int64_t job_clock_offset_ns(const struct job *job, uint32_t rank);

/* Writes the content of planted.json. */
void job_describe(const struct job *job, struct json_writer *json);

#endif
