/* cluster_ranks.h - how the files of cluster_analysis_output/ name ranks. The vendor lists them in
 * no fixed order; here they ascend. */
#ifndef NPUSCOPE_EXPORT_CLUSTER_RANKS_H
#define NPUSCOPE_EXPORT_CLUSTER_RANKS_H

#include "npuscope/analysis/cluster.h"

/* NO_INDEX leaves the capture out. Those with no rank come last. */
static inline uint32_t number_of(const struct cluster *cluster, uint32_t capture)
{
    return cluster->ranks.items[0].rank == NO_INDEX ? capture : cluster->ranks.items[capture].rank;
}

/* Ascending numbers as Python prints a tuple: (0, 2) and (2,). */
struct tuple {
    struct buffer text;
    uint32_t last;
    size_t count;
};

static inline void tuple_add(struct tuple *tuple, uint32_t number)
{
    if (number != NO_INDEX && (tuple->count == 0 || number != tuple->last)) {
        buffer_format(&tuple->text, tuple->count++ ? ", %u" : "(%u", number);
        tuple->last = number;
    }
}

static inline struct text tuple_end(struct tuple *tuple)
{
    buffer_add_string(&tuple->text, tuple->count == 0 ? "" : tuple->count == 1 ? ",)" : ")");
    return buffer_text(&tuple->text);
}

#endif
