/* iterations.c - each rank counts iterations from its own start. A collective that two ranks share
 * lies in the same iteration on both, which gives the shift between their counts. */
#include "work.h"

static uint32_t iteration_of(const struct cluster_work *work, const struct cluster_member *member)
{
    const struct communication_operator *op = cluster_operator_of(work, member);
    return op->marked_step == NO_INDEX ? op->step : NO_INDEX;
}

/* Gives the members that have no shift theirs, from one that has, else from the first. */
static void align_members(struct cluster_work *work, const struct cluster_collective *collective,
                          int64_t *shifts)
{
    int64_t common = NO_VALUE;
    for (int has_shift = 1; has_shift >= 0; has_shift--) {
        for (size_t i = 0; i < collective->members; i++) {
            const struct cluster_member *member = cluster_member_at(&work->cluster, collective, i);
            int64_t own = iteration_of(work, member);
            int64_t *shift = &shifts[member->capture];
            if (own != NO_INDEX && (*shift != NO_VALUE) == has_shift) {
                common = common == NO_VALUE ? own + (has_shift ? *shift : 0) : common;
                *shift = has_shift ? *shift : common - own;
            }
        }
    }
}

void cluster_align_iterations(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    int64_t *shifts = bulk_new(cluster->ranks.count, sizeof *shifts);
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        shifts[i] = NO_VALUE;
    }
    /* From the last, since a profile's first iteration may be cut. A send can cross two. */
    for (size_t i = cluster->collectives.count; i-- > 0;) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        if (collective->members > 1 && !operator_type_is_p2p(collective->type)) {
            align_members(work, collective, shifts);
        }
    }
    int64_t lowest = 0;
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        shifts[i] = shifts[i] == NO_VALUE ? 0 : shifts[i];
        lowest = number_min(lowest, shifts[i]);
    }
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        cluster->ranks.items[i].iteration_shift = (uint32_t)(shifts[i] - lowest);
    }
    bulk_free(shifts);
    for (size_t i = 0; i < cluster->members.count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        struct cluster_collective *collective = &cluster->collectives.items[member->collective];
        if (collective->step == NO_INDEX && iteration_of(work, member) != NO_INDEX) {
            collective->step =
                iteration_of(work, member) + cluster->ranks.items[member->capture].iteration_shift;
        }
    }
}
