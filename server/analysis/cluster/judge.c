/* judge.c - for each collective: whether its members agree and are all there, who came late, how
 * long the others waited, and its bandwidths.
 *
 * Members finish together, so the one that spent least time in it came last, and that time is the
 * transfer's. This needs neither a common clock nor tasks. */
#include <math.h>

#include "work.h"

/* A healthy transfer that is large enough to take seconds still runs faster than this. */
#define STALLED_GB_PER_S 1.0

struct judge {
    struct cluster_work *work;
    struct map covered;  /* By capture and step: it has an operator in that step. */
    struct map expected; /* By group and step: the ranks that cover it. */
    uint32_t *begun;     /* By collective: the most members that its group has had up to it. */
};

static bool has_free_counts(enum operator_type type)
{
    return operator_type_is_p2p(type) || type == OPERATOR_ALL_TO_ALL_V ||
           type == OPERATOR_ALL_TO_ALL_VC;
}

static bool disagree(const struct cluster_work *work, const struct cluster_member *a,
                     const struct cluster_member *b)
{
    const struct communication_operator *x = cluster_operator_of(work, a);
    const struct communication_operator *y = cluster_operator_of(work, b);
    if (operator_type_is_p2p(x->type) && operator_type_is_p2p(y->type)) {
        return false;
    }
    bool is_nccl = cluster_call_of(work, a->capture, x)->is_nccl;
    /* NCCL has one name for even and uneven exchanges, and only a root holds the whole buffer. */
    bool may_vary = has_free_counts(x->type) ||
                    (is_nccl && (x->type == OPERATOR_ALL_TO_ALL || x->type == OPERATOR_GATHER ||
                                 x->type == OPERATOR_SCATTER));
    bool counts_differ = a->element_count != NO_VALUE && b->element_count != NO_VALUE &&
                         a->element_count != b->element_count;
    bool types_differ = a->data_type && b->data_type && a->data_type != b->data_type;
    return x->type != y->type || (!may_vary && (counts_differ || types_differ));
}

static bool is_pair(const struct cluster *cluster, const struct cluster_collective *collective)
{
    return operator_type_is_p2p(collective->type) &&
           (collective->type != OPERATOR_BATCH_SEND_RECEIVE ||
            collective->ranks != cluster->groups.items[collective->group].size);
}

static size_t candidate_count(const struct cluster *cluster,
                              const struct cluster_collective *collective)
{
    const struct cluster_group *group = &cluster->groups.items[collective->group];
    return is_pair(cluster, collective) ? 1
           : group->rank_count          ? group->rank_count
                                        : group->seat_count;
}

/* The first capture of a rank that should take part; NO_INDEX if it was not uploaded. */
static uint32_t candidate_at(const struct cluster *cluster,
                             const struct cluster_collective *collective, uint32_t index)
{
    const struct cluster_group *group = &cluster->groups.items[collective->group];
    if (is_pair(cluster, collective)) {
        return cluster_capture_of_rank(cluster, collective->peer_rank);
    }
    if (group->rank_count) {
        return cluster_capture_of_rank(cluster, cluster_global_rank(cluster, group, index));
    }
    const struct cluster_seat *seat = &cluster->seats.items[group->first_seat + index];
    if (index > 0 && cluster_is_one_rank(cluster, seat[-1].capture, seat->capture)) {
        return NO_INDEX;
    }
    uint32_t first = cluster_capture_of_rank(cluster, cluster->ranks.items[seat->capture].rank);
    return first == NO_INDEX ? seat->capture : first;
}

/* One past the last window of the rank whose first is `capture`. */
static uint32_t windows_end(const struct cluster *cluster, uint32_t capture)
{
    uint32_t end = capture;
    while (end < cluster->ranks.count && cluster_is_one_rank(cluster, capture, end)) {
        end++;
    }
    return end;
}

uint32_t *cluster_missing_ranks(const struct cluster *cluster,
                                const struct cluster_collective *collective, size_t *count)
{
    size_t candidates = collective->missing ? candidate_count(cluster, collective) : 0;
    uint32_t *ranks = bulk_new(candidates, sizeof *ranks);
    *count = 0;
    for (uint32_t i = 0; i < candidates; i++) {
        uint32_t first = candidate_at(cluster, collective, i);
        if (first == NO_INDEX || cluster->ranks.items[first].rank == NO_INDEX) {
            continue;
        }
        bool is_there = false;
        bool has_operators = collective->state == COLLECTIVE_HUNG;
        for (uint32_t capture = first, end = windows_end(cluster, first); capture < end;
             capture++) {
            is_there |= cluster_find_member(cluster, collective, capture) != NULL;
            has_operators |= cluster->ranks.items[capture].member_count > 0;
        }
        if (has_operators && !is_there) {
            ranks[(*count)++] = cluster->ranks.items[first].rank;
        }
    }
    return ranks;
}

/* A rank that was profiled at another time is not missed, unless the others never stop waiting. */
static uint32_t count_expected(struct judge *judge, const struct cluster_collective *collective,
                               bool is_stuck)
{
    const struct cluster *cluster = &judge->work->cluster;
    bool is_shared = !is_pair(cluster, collective);
    uint64_t key = map_pair(collective->group * 2 + is_stuck, collective->step);
    uint32_t count = is_shared ? map_get(&judge->expected, key) : NO_INDEX;
    if (count != NO_INDEX) {
        return count;
    }
    count = !is_shared;
    for (uint32_t i = 0; i < candidate_count(cluster, collective); i++) {
        uint32_t first = candidate_at(cluster, collective, i);
        uint32_t end = first == NO_INDEX ? 0 : windows_end(cluster, first);
        bool covers = false;
        for (uint32_t capture = first; capture < end; capture++) {
            covers |= is_stuck ? judge->work->communications[capture].capture != NULL
                               : map_get(&judge->covered, map_pair(capture, collective->step)) == 1;
        }
        count += covers;
    }
    if (is_shared) {
        map_put(&judge->expected, key, count);
    }
    return count;
}

static bool is_unfinished(const struct cluster_work *work, const struct cluster_member *member)
{
    return member->slice != NO_INDEX &&
           work->communications[member->capture].capture->slices.items[member->slice].is_unfinished;
}

/* Whether the rank was still in it when its profile ended. A call that is ended by a timeout has
 * an end, so one that was long and that nothing follows counts too. */
static bool is_stuck(const struct judge *judge, const struct cluster_member *member)
{
    const struct cluster *cluster = &judge->work->cluster;
    const struct cluster_rank *rank = &cluster->ranks.items[member->capture];
    const struct cluster_member *last =
        &cluster->members.items[rank->first_member + rank->member_count - 1];
    bool is_long = member->duration_ns >= judge->work->settings->retransmission_ns;
    bool is_open_at_end = member->own_start_ns + member->duration_ns >= last->own_start_ns;
    return is_unfinished(judge->work, member) || (is_open_at_end && is_long);
}

static void judge_state(struct judge *judge, struct cluster_collective *collective)
{
    struct cluster_work *work = judge->work;
    struct cluster *cluster = &work->cluster;
    bool any_disagree = false;
    bool any_unfinished = false;
    bool all_stuck = true;
    for (size_t i = 0; i < collective->members; i++) {
        const struct cluster_member *member = cluster_member_at(cluster, collective, i);
        any_disagree |= disagree(work, cluster_member_at(cluster, collective, 0), member);
        any_unfinished |= is_unfinished(work, member);
        all_stuck = all_stuck && is_stuck(judge, member);
    }
    uint32_t expected = count_expected(judge, collective, all_stuck);
    if (collective->step == NO_INDEX && !all_stuck) {
        /* With no steps, a rank is not missed before its profile has begun. */
        expected =
            (uint32_t)number_min(expected, judge->begun[collective - cluster->collectives.items]);
    }
    collective->missing = expected > collective->members ? expected - collective->members : 0;
    collective->includes_waiting = collective->members < collective->ranks;
    if (all_stuck && (collective->missing > 0 || any_unfinished)) {
        collective->state = COLLECTIVE_HUNG;
        for (size_t i = 0; i < collective->members; i++) {
            cluster->ranks.items[cluster_member_at(cluster, collective, i)->capture].is_stuck =
                true;
        }
    } else {
        collective->state = any_disagree              ? COLLECTIVE_MISMATCHED
                            : collective->missing > 0 ? COLLECTIVE_INCOMPLETE
                            : collective->members > 1 ? COLLECTIVE_MATCHED
                                                      : COLLECTIVE_ALONE;
    }
}

static void split_waiting(struct cluster *cluster, struct cluster_collective *collective)
{
    const uint32_t *rows = &cluster->member_order.items[collective->first_member];
    struct cluster_member *members = cluster->members.items;
    uint32_t shortest = rows[0];
    uint32_t longest = rows[0];
    for (size_t i = 1; i < collective->members; i++) {
        shortest =
            members[rows[i]].duration_ns < members[shortest].duration_ns ? rows[i] : shortest;
        longest = members[rows[i]].duration_ns > members[longest].duration_ns ? rows[i] : longest;
    }
    collective->transfer_ns = members[shortest].duration_ns;
    if (!cluster_is_comparable(collective)) {
        return;
    }
    collective->late_member = shortest;
    collective->waiting_member = longest;
    collective->longest_wait_ns = members[longest].duration_ns - collective->transfer_ns;
    collective->wait_ns = 0;
    members[shortest].is_late = true;
    for (size_t i = 0; i < collective->members; i++) {
        struct cluster_member *member = &members[rows[i]];
        struct cluster_rank *rank = &cluster->ranks.items[member->capture];
        member->wait_ns = member->duration_ns - collective->transfer_ns;
        collective->wait_ns = number_add(collective->wait_ns, member->wait_ns);
        rank->wait_ns = number_add(rank->wait_ns, member->wait_ns);
    }
    struct cluster_rank *late = &cluster->ranks.items[members[shortest].capture];
    late->late_count++;
    late->caused_wait_ns = number_add(late->caused_wait_ns, collective->wait_ns);
}

static int64_t bytes_of(const struct cluster_work *work,
                        const struct cluster_collective *collective,
                        const struct cluster_member *member)
{
    const struct communication_operator *op = cluster_operator_of(work, member);
    if (cluster_call_of(work, member->capture, op)->is_nccl) {
        return op->size_bytes;
    }
    int64_t bytes;
    switch (op->type) {
    case OPERATOR_ALL_GATHER:
    case OPERATOR_REDUCE_SCATTER:
    case OPERATOR_ALL_TO_ALL:
        /* The count is that of one rank's share. */
        return op->size_bytes == NO_VALUE || collective->ranks == NO_INDEX ||
                       __builtin_mul_overflow(op->size_bytes, collective->ranks, &bytes)
                   ? NO_VALUE
                   : bytes;
    case OPERATOR_ALL_TO_ALL_V:
    case OPERATOR_ALL_TO_ALL_VC:
    case OPERATOR_BATCH_SEND_RECEIVE:
        return op->transit_bytes;
    default:
        return op->size_bytes;
    }
}

/* How much of the buffer crosses each rank's links in an ideal algorithm, as nccl-tests has it. */
static double bus_factor(enum operator_type type, uint32_t ranks)
{
    double share = ranks == NO_INDEX ? NAN : (ranks - 1.0) / ranks;
    switch (type) {
    case OPERATOR_ALL_REDUCE:
        return 2 * share;
    case OPERATOR_ALL_GATHER:
    case OPERATOR_REDUCE_SCATTER:
    case OPERATOR_ALL_TO_ALL:
    case OPERATOR_SCATTER:
    case OPERATOR_GATHER:
        return share;
    case OPERATOR_OTHER:
    case OPERATOR_BARRIER:
        return NAN;
    default:
        return 1; /* Also where the bytes are those that the links carried. */
    }
}

/* The time that a member's tasks moved data, on its busiest plane; NO_VALUE with no tasks. */
static int64_t transit_of(const struct communication_operator *op)
{
    double transit_ms = fmax(op->critical.transit_ms, op->times.transit_ms);
    return transit_ms > 0 ? communication_millionths(transit_ms) : NO_VALUE;
}

/* While a member is absent, the others may all have waited for it. A rank that was uploaded alone
 * gets the lower bound that its own time gives, unless its tasks show that it mostly waited. */
static bool tells_bandwidth(const struct cluster_collective *collective)
{
    return !collective->includes_waiting ||
           (collective->members == 1 && (collective->transit_ns == NO_VALUE ||
                                         collective->transit_ns >= collective->transfer_ns / 2));
}

static void measure_transfer(struct cluster_work *work, struct cluster_collective *collective)
{
    double longest_rdma_ms = (double)work->settings->retransmission_ns / 1e6;
    bool is_long = collective->transfer_ns >= work->settings->retransmission_ns &&
                   collective->state != COLLECTIVE_HUNG;
    for (size_t i = 0; i < collective->members; i++) {
        const struct cluster_member *member = cluster_member_at(&work->cluster, collective, i);
        collective->size_bytes =
            number_max(collective->size_bytes, bytes_of(work, collective, member));
        collective->transit_ns =
            number_max(collective->transit_ns, transit_of(cluster_operator_of(work, member)));
        const struct communication_channel *rdma =
            is_long ? communication_find_channel(&work->communications[member->capture],
                                                 cluster_operator_of(work, member), CHANNEL_RDMA)
                    : NULL;
        if (rdma && rdma->time_ms > longest_rdma_ms &&
            rdma->size_mb / rdma->time_ms < STALLED_GB_PER_S) {
            longest_rdma_ms = rdma->time_ms;
            collective->stalled_member = (uint32_t)(member - work->cluster.members.items);
        }
    }
    if (collective->size_bytes != NO_VALUE && collective->transfer_ns > 0 &&
        collective->state < COLLECTIVE_MISMATCHED && tells_bandwidth(collective)) {
        collective->algorithm_gb_per_s =
            (double)collective->size_bytes / (double)collective->transfer_ns;
        collective->bus_gb_per_s =
            collective->algorithm_gb_per_s * bus_factor(collective->type, collective->ranks);
    }
}

/* Release with bulk_free(). */
static uint32_t *count_begun(const struct cluster *cluster)
{
    uint32_t *begun = bulk_new(cluster->collectives.count, sizeof *begun);
    struct map most = {0}; /* By capture and group. */
    for (size_t i = 0; i < cluster->members.count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        const struct cluster_collective *collective =
            &cluster->collectives.items[member->collective];
        if (collective->step == NO_INDEX) {
            uint64_t key = map_pair(member->capture, collective->group);
            uint32_t count =
                (uint32_t)number_max(map_get_or_put(&most, key, 0), collective->members);
            map_put(&most, key, count);
            begun[member->collective] = (uint32_t)number_max(begun[member->collective], count);
        }
    }
    map_free(&most);
    return begun;
}

void cluster_judge_collectives(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct judge judge = {work, .begun = count_begun(cluster)};
    for (size_t i = 0; i < cluster->members.count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        map_put(&judge.covered, map_pair(member->capture, cluster_operator_of(work, member)->step),
                1);
    }
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        struct cluster_collective *collective = &cluster->collectives.items[i];
        judge_state(&judge, collective);
        split_waiting(cluster, collective);
        measure_transfer(work, collective);
        struct cluster_group *group = &cluster->groups.items[collective->group];
        if (collective->state != COLLECTIVE_HUNG) {
            group->transfer_ns = number_add(group->transfer_ns, collective->transfer_ns);
            group->includes_waiting |= collective->includes_waiting;
        }
        group->wait_ns = number_add(group->wait_ns, number_max(collective->wait_ns, 0));
    }
    map_free(&judge.covered);
    map_free(&judge.expected);
    bulk_free(judge.begun);
}
