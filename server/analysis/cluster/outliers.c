/* outliers.c - members that came late beyond chance, and transfers that took unlike their kind. */
#include <math.h>

#include "npuscope/base/median.h"
#include "work.h"

enum {
    MIN_DIXON_COUNT = 4,
    MAX_DIXON_COUNT = 100
};

/* Dixon's test in thousandths, from MIN_DIXON_COUNT values on: the limits of the vendor's advisor.
 */
static const uint16_t dixon_limits[MAX_DIXON_COUNT - MIN_DIXON_COUNT + 1] = {
    920, 823, 744, 680, 723, 676, 638, 707, 675, 649, 672, 649, 629, 611, 595, 580, 568,
    556, 545, 536, 526, 519, 510, 503, 496, 489, 484, 478, 473, 468, 463, 458, 454, 450,
    446, 442, 439, 435, 432, 429, 425, 423, 420, 417, 414, 412, 409, 407, 405, 402, 400,
    398, 396, 394, 392, 391, 388, 387, 385, 383, 382, 380, 379, 377, 376, 374, 372, 371,
    370, 368, 368, 366, 365, 364, 363, 361, 360, 359, 358, 356, 356, 355, 353, 352, 352,
    351, 350, 349, 348, 347, 346, 345, 344, 344, 343, 341, 341,
};

struct spread {
    double mean;
    double deviation;
};

static struct spread spread_of(const int64_t *values, size_t count)
{
    struct spread spread = {0};
    for (size_t i = 0; i < count; i++) {
        spread.mean += (double)values[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        double distance = (double)values[i] - spread.mean;
        spread.deviation += distance * distance / (double)count;
    }
    spread.deviation = sqrt(spread.deviation);
    return spread;
}

static bool is_shortest_an_outlier(const int64_t *sorted, size_t count)
{
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++) {
        distinct += sorted[i] != sorted[i - 1];
    }
    if (distinct < MIN_DIXON_COUNT) {
        return false;
    }
    int64_t gap = sorted[count <= 10 ? 1 : 2] - sorted[0];
    int64_t range = sorted[count - (count <= 7 ? 1 : count <= 13 ? 2 : 3)] - sorted[0];
    return range > 0 &&
           (double)gap / (double)range > dixon_limits[count - MIN_DIXON_COUNT] / 1000.0;
}

static void vote(struct cluster_work *work, const struct cluster_collective *collective,
                 int64_t *durations)
{
    struct cluster *cluster = &work->cluster;
    size_t count = collective->members;
    for (size_t i = 0; i < count; i++) {
        durations[i] = cluster_member_at(cluster, collective, i)->duration_ns;
    }
    sort_items(durations, count, sizeof *durations, sort_by_leading_int64, NULL);
    double lowest_usual = -INFINITY;
    bool votes_for_shortest;
    if (count <= MAX_DIXON_COUNT) {
        votes_for_shortest = is_shortest_an_outlier(durations, count);
    } else {
        struct spread spread = spread_of(durations, count);
        double reach = work->settings->outlier_deviations * spread.deviation;
        lowest_usual = spread.mean - reach;
        votes_for_shortest = (double)durations[count - 1] > spread.mean + reach;
    }
    for (size_t i = 0; i < count; i++) {
        struct cluster_member *member =
            &cluster->members.items[cluster->member_order.items[collective->first_member + i]];
        member->is_straggler =
            (member->is_late && votes_for_shortest) || (double)member->duration_ns < lowest_usual;
        cluster->ranks.items[member->capture].straggler_votes += member->is_straggler;
    }
}

static int order_by_kind(uint32_t a, uint32_t b, const void *context)
{
    const struct cluster_collective *x = (const struct cluster_collective *)context + a;
    const struct cluster_collective *y = (const struct cluster_collective *)context + b;
    int order = COMPARE(x->type, y->type);
    order = order ? order : COMPARE(x->size_bytes, y->size_bytes);
    return order ? order : COMPARE(x->ranks, y->ranks);
}

static void compare_kind(struct cluster_work *work, const uint32_t *rows, size_t count,
                         int64_t *times)
{
    struct cluster_collective *collectives = work->cluster.collectives.items;
    for (size_t i = 0; i < count; i++) {
        times[i] = collectives[rows[i]].transfer_ns;
    }
    struct spread spread = spread_of(times, count);
    int64_t typical_ns = median_of(times, count).lower;
    for (size_t i = 0; count > 1 && i < count; i++) {
        struct cluster_collective *collective = &collectives[rows[i]];
        collective->typical_transfer_ns = typical_ns;
        collective->is_outlier = fabs((double)collective->transfer_ns - spread.mean) >
                                 work->settings->outlier_deviations * spread.deviation + 1;
    }
}

void cluster_find_outliers(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    const struct cluster_collective *collectives = cluster->collectives.items;
    int64_t *scratch = bulk_new(cluster->members.count, sizeof *scratch);
    ARRAY(uint32_t) sized = {0};
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &collectives[i];
        if (collective->state != COLLECTIVE_MATCHED) {
            continue;
        }
        if (!operator_type_is_p2p(collective->type)) {
            vote(work, collective, scratch);
        }
        if (collective->size_bytes != NO_VALUE && !collective->includes_waiting) {
            array_add(&sized, i);
        }
    }
    sort_indexes(sized.items, sized.count, order_by_kind, collectives);
    for (size_t first = 0, end = 0; first < sized.count; first = end) {
        while (end < sized.count &&
               order_by_kind(sized.items[first], sized.items[end], collectives) == 0) {
            end++;
        }
        compare_kind(work, &sized.items[first], end - first, scratch);
    }
    array_free(&sized);
    bulk_free(scratch);
}
