/* work.h - what the parts of the cluster analysis share while its tables are built. The parts are
 * declared in the order in which they run. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_WORK_H
#define NPUSCOPE_ANALYSIS_CLUSTER_WORK_H

#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/settings.h"

struct cluster_work {
    struct cluster cluster;
    struct store *store;
    const struct analysis_settings *settings;
    struct communication *communications; /* By capture. Zeroed for one that failed. */
    struct map seats;                     /* By capture and its own string id of a group's hash. */
    struct map places;                    /* The first seat, by group and place. */
};

void cluster_find_groups(struct cluster_work *work);
void cluster_match_collectives(struct cluster_work *work);
void cluster_judge_collectives(struct cluster_work *work);
void cluster_find_outliers(struct cluster_work *work);
void cluster_align_clocks(struct cluster_work *work);
void cluster_find_stages(struct cluster_work *work);
void cluster_align_iterations(struct cluster_work *work);
void cluster_compare_ranks(struct cluster_work *work);
void cluster_compare_links(struct cluster_work *work);
void cluster_assign_blame(struct cluster_work *work);
void cluster_store(struct cluster_work *work);

/* Adds the group of the calls that name none, and seats these ascending captures under hash 0. */
void cluster_add_guessed_group(struct cluster_work *work, const uint32_t *captures, size_t count);

/* NULL if the capture has no operator in that group. */
const struct cluster_seat *cluster_seat_of(const struct cluster_work *work, uint32_t capture,
                                           uint32_t own_hash);

/* cluster_global_rank() in O(1), whatever is known of the group. */
uint32_t cluster_rank_at(const struct cluster_work *work, uint32_t group, uint32_t place);

static inline const struct communication_operator *
cluster_operator_of(const struct cluster_work *work, const struct cluster_member *member)
{
    return &work->communications[member->capture].operators[member->operator_row];
}

/* The input's own row for an operator. */
static inline const struct collective *cluster_call_of(const struct cluster_work *work,
                                                       uint32_t capture,
                                                       const struct communication_operator *op)
{
    return &work->communications[capture].capture->collectives.items[op->collective];
}

/* Copies a string of a capture to the run's store. */
static inline uint32_t cluster_copy_string(struct cluster_work *work, uint32_t capture, uint32_t id)
{
    return store_intern(work->store, capture_text(work->communications[capture].capture, id));
}

/* Whether two captures are windows of one rank. */
static inline bool cluster_is_one_rank(const struct cluster *cluster, uint32_t a, uint32_t b)
{
    uint32_t rank = cluster->ranks.items[a].rank;
    return a == b || (rank != NO_INDEX && rank == cluster->ranks.items[b].rank);
}

/* Whether its members' times can be held against each other. */
static inline bool cluster_is_comparable(const struct cluster_collective *collective)
{
    return collective->members > 1 && collective->state <= COLLECTIVE_INCOMPLETE;
}

/* Interns ascending ranks as a JSON array, without repeats and without NO_INDEX. */
uint32_t cluster_intern_ranks(struct store *store, const uint32_t *ranks, size_t count);

#endif
