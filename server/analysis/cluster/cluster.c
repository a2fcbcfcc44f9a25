/* cluster.c - runs the parts of the analysis across ranks, and answers questions about its tables.
 * Every part costs about O(n log n) in the communication operators of all captures. */
#include <math.h>

#include "npuscope/analysis/analysis.h"
#include "npuscope/analysis/steps.h"
#include "work.h"

static struct cluster_rank rank_unknown(uint32_t rank)
{
    return (struct cluster_rank){
        .wall_ns = NO_VALUE,
        .duration_ns = NO_VALUE,
        .computing_ns = NO_VALUE,
        .exposed_communication_ns = NO_VALUE,
        .free_ns = NO_VALUE,
        .excess_computing_ns = NO_VALUE,
        .excess_free_ns = NO_VALUE,
        .sdma_gb_per_s = NAN,
        .rdma_gb_per_s = NAN,
        .rank = rank,
        .clock = NO_INDEX,
        .stage = NO_INDEX,
        .exported_stage = NO_INDEX,
        .tp_index = NO_INDEX,
        .dp_index = NO_INDEX,
        .pp_index = NO_INDEX,
        .last_collective = NO_INDEX,
    };
}

void cluster_analyse(struct run *run, const struct analysis_settings *settings)
{
    struct cluster_work work = {.cluster.run = run, .store = run->store, .settings = settings};
    work.communications = bulk_new(run->captures.count, sizeof *work.communications);
    for (size_t i = 0; i < run->captures.count; i++) {
        array_add(&work.cluster.ranks, rank_unknown(run->captures.items[i].rank));
        const struct capture *capture = run_capture(run, i);
        if (capture) {
            work.communications[i] = communication_of(capture);
            work.cluster.ranks.items[i].host =
                store_intern(run->store, text_of(capture_property(capture, PROPERTY_HOST_UID)));
        }
    }
    cluster_find_groups(&work);
    cluster_match_collectives(&work);
    cluster_judge_collectives(&work);
    cluster_find_outliers(&work);
    cluster_align_clocks(&work);
    cluster_find_stages(&work);
    cluster_align_iterations(&work);
    cluster_compare_ranks(&work);
    cluster_compare_links(&work);
    cluster_assign_blame(&work);
    cluster_store(&work);
    map_free(&work.seats);
    map_free(&work.places);
    bulk_free(work.communications);
}

uint32_t cluster_intern_ranks(struct store *store, const uint32_t *ranks, size_t count)
{
    struct buffer text = {0};
    struct json_writer json = {.out = &text};
    json_open_array(&json, NULL);
    for (size_t i = 0; i < count; i++) {
        if (ranks[i] != NO_INDEX && (i == 0 || ranks[i] != ranks[i - 1])) {
            json_write_index(&json, NULL, ranks[i]);
        }
    }
    json_close_array(&json);
    uint32_t id = store_intern(store, buffer_text(&text));
    buffer_free(&text);
    return id;
}

const struct cluster_member *cluster_find_member(const struct cluster *cluster,
                                                 const struct cluster_collective *collective,
                                                 uint32_t capture)
{
    size_t low = 0;
    size_t high = collective->members;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct cluster_member *member = cluster_member_at(cluster, collective, middle);
        if (member->capture == capture) {
            return member;
        }
        if (member->capture < capture) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

uint32_t cluster_capture_of_rank(const struct cluster *cluster, uint32_t rank)
{
    size_t low = 0;
    size_t high = cluster->ranks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cluster->ranks.items[middle].rank < rank) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_found = low < cluster->ranks.count && cluster->ranks.items[low].rank == rank;
    return is_found && rank != NO_INDEX ? (uint32_t)low : NO_INDEX;
}

const struct cluster_collective *cluster_chain_next(const struct cluster *cluster,
                                                    const struct cluster_collective *collective)
{
    return collective->cause == BLAME_HELD_UP ? &cluster->collectives.items[collective->earlier]
                                              : NULL;
}
