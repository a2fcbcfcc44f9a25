/* lateness.c - compares the late rank with the one that waited longest.
 *
 * Two ranks were last in step when a collective that held both of them ended. Whatever the late one
 * has since spent more time on than the one that waited is why it is late: computing, an idle
 * device, a transfer, or waiting in turn. In the last case the question moves to the collective in
 * which it waited longest. Only durations are compared, so the clocks need not agree. */
#include "lateness.h"

#include "npuscope/analysis/steps.h"
#include "workload.h"

enum {
    MAX_HEAD_START_IN_WAITS = 4,
    MAX_LOOK_BACK = 1024 /* Operators, which bounds the cost where none holds a rank up. */
};

/* How a capture has spent its time up to an instant. */
struct tally {
    int64_t time_ns;
    int64_t computing_ns;
    int64_t busy_ns; /* Computing or communicating. */
    int64_t waiting_ns;
    int64_t transferring_ns; /* These two where no kernel runs beside. */
};

struct progress {
    struct tally at_start;
    struct tally at_end;
    bool holds_up; /* The rank does not compute while it ends. */
};

struct inquiry {
    struct cluster_work *work;
    struct progress *progress; /* By member. */
    int64_t *origins_ns;       /* By capture. */
    struct lateness *latenesses;
};

/* When its first step or its first work began. */
static int64_t origin_of(const struct capture *capture, const struct workload *workload)
{
    const struct span_union *busy = &workload->busy.spans;
    int64_t origin_ns = busy->count > 0 ? busy->items[0].start_ns : MAX_TIME_NS;
    size_t count;
    const struct step *steps = store_rows(capture->store, &step_table, &count);
    return count > 0 && steps->host_start_ns != NO_VALUE
               ? number_min(origin_ns, steps->host_start_ns)
               : origin_ns;
}

static void tally_capture(struct inquiry *inquiry, uint32_t capture)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    const struct cluster_rank *rank = &cluster->ranks.items[capture];
    const struct capture *own = inquiry->work->communications[capture].capture;
    struct workload workload = workload_of(own, NO_INDEX);
    inquiry->origins_ns[capture] = number_min(
        origin_of(own, &workload), cluster->members.items[rank->first_member].own_start_ns);
    struct tally so_far = {0};
    for (size_t i = rank->first_member; i < rank->first_member + rank->member_count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        int64_t start_ns = member->own_start_ns;
        int64_t met_ns = start_ns + number_max(member->wait_ns, 0);
        int64_t end_ns = start_ns + member->duration_ns;
        struct tally at_start = {start_ns, span_index_until(&workload.computing, start_ns),
                                 span_index_until(&workload.busy, start_ns), so_far.waiting_ns,
                                 so_far.transferring_ns};
        int64_t computing_when_met_ns = span_index_until(&workload.computing, met_ns);
        so_far = (struct tally){end_ns, span_index_until(&workload.computing, end_ns),
                                span_index_until(&workload.busy, end_ns)};
        int64_t waiting_ns = met_ns - start_ns - (computing_when_met_ns - at_start.computing_ns);
        int64_t transferring_ns = end_ns - met_ns - (so_far.computing_ns - computing_when_met_ns);
        so_far.waiting_ns = number_add(at_start.waiting_ns, waiting_ns);
        so_far.transferring_ns = number_add(at_start.transferring_ns, transferring_ns);
        inquiry->progress[i] =
            (struct progress){at_start, so_far, transferring_ns >= (end_ns - met_ns) / 2};
        struct lateness *lateness = &inquiry->latenesses[member->collective];
        lateness->exposed_wait_ns = number_add(lateness->exposed_wait_ns, waiting_ns);
    }
    workload_free(&workload);
}

/* What one rank did on its way to a collective. */
struct approach {
    uint32_t member;
    uint32_t first; /* The first member on the way. */
    struct tally since;
};

static struct approach approach_from_origin(const struct inquiry *inquiry, uint32_t member)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    uint32_t capture = cluster->members.items[member].capture;
    return (struct approach){
        member, cluster->ranks.items[capture].first_member, {inquiry->origins_ns[capture]}};
}

static void start_from_last_meeting(const struct inquiry *inquiry, struct approach *late,
                                    struct approach *waiting)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    const struct cluster_member *members = cluster->members.items;
    uint32_t lowest = (uint32_t)number_max(late->first, (int64_t)late->member - MAX_LOOK_BACK);
    bool is_cut_short = lowest > late->first;
    for (uint32_t own = late->member; own-- > lowest;) {
        const struct cluster_collective *earlier =
            &cluster->collectives.items[members[own].collective];
        const struct cluster_member *found =
            cluster_find_member(cluster, earlier, members[waiting->member].capture);
        uint32_t other = found ? (uint32_t)(found - members) : NO_INDEX;
        if (other >= waiting->member || !cluster_is_comparable(earlier)) {
            continue;
        }
        bool holds_both = inquiry->progress[own].holds_up && inquiry->progress[other].holds_up;
        if (holds_both || is_cut_short) {
            *late = (struct approach){late->member, own + 1, inquiry->progress[own].at_end};
            *waiting =
                (struct approach){waiting->member, other + 1, inquiry->progress[other].at_end};
        }
        if (holds_both) {
            return;
        }
    }
}

/* As doubles, since they are only weighed against each other. */
static void add_spending(const struct inquiry *inquiry, const struct approach *approach,
                         double sign, double spent_ns[BLAME_CAUSE_COUNT])
{
    const struct tally *from = &approach->since;
    const struct tally *to = &inquiry->progress[approach->member].at_start;
    spent_ns[BLAME_COMPUTING] += sign * (double)(to->computing_ns - from->computing_ns);
    spent_ns[BLAME_HOST] +=
        sign * ((double)(to->time_ns - from->time_ns) - (double)(to->busy_ns - from->busy_ns));
    spent_ns[BLAME_HELD_UP] += sign * (double)(to->waiting_ns - from->waiting_ns);
    spent_ns[BLAME_TRANSFER] += sign * (double)(to->transferring_ns - from->transferring_ns);
    spent_ns[BLAME_UNKNOWN] -= sign * (double)(to->time_ns - from->time_ns);
}

static bool has_kernels(const struct inquiry *inquiry, uint32_t capture)
{
    return inquiry->work->communications[capture].capture->kernels.count > 0;
}

/* Stages do different work, so of a rank's computing only what its own peers do not share is its
 * fault. And with no kernels, only the totals of its steps tell what it did between collectives. */
static void refine_spending(const struct inquiry *inquiry, const struct approach *late,
                            const struct approach *waiting, double more_ns[BLAME_CAUSE_COUNT])
{
    const struct cluster *cluster = &inquiry->work->cluster;
    uint32_t capture = cluster->members.items[late->member].capture;
    uint32_t other = cluster->members.items[waiting->member].capture;
    const struct cluster_rank *rank = &cluster->ranks.items[capture];
    bool are_peers = rank->stage != NO_INDEX && rank->stage == cluster->ranks.items[other].stage;
    if (!has_kernels(inquiry, capture) || !has_kernels(inquiry, other)) {
        double between_ns = more_ns[BLAME_COMPUTING] + more_ns[BLAME_HOST];
        more_ns[BLAME_COMPUTING] = more_ns[BLAME_HOST] = 0;
        more_ns[!are_peers                 ? BLAME_STAGE
                : rank->is_slow_to_compute ? BLAME_COMPUTING
                : rank->is_slow_to_launch  ? BLAME_HOST
                                           : BLAME_UNKNOWN] += between_ns;
    } else if (!are_peers) {
        double own_ns = 0;
        if (rank->is_slow_to_compute) {
            own_ns = (double)(inquiry->progress[late->member].at_start.computing_ns -
                              late->since.computing_ns) *
                     (double)rank->excess_computing_ns / (double)rank->computing_ns;
        }
        more_ns[BLAME_STAGE] = more_ns[BLAME_COMPUTING] - own_ns;
        more_ns[BLAME_COMPUTING] = own_ns;
    }
}

/* The collective on the way in which it waited, or transferred, for longest. */
static uint32_t longest_on_the_way(const struct inquiry *inquiry, const struct approach *late,
                                   enum blame_cause cause)
{
    uint32_t longest = NO_INDEX;
    int64_t longest_ns = 0;
    for (int64_t i = number_max(late->first, (int64_t)late->member - MAX_LOOK_BACK);
         i < late->member; i++) {
        const struct progress *progress = &inquiry->progress[i];
        int64_t spent_ns =
            cause == BLAME_HELD_UP
                ? progress->at_end.waiting_ns - progress->at_start.waiting_ns
                : progress->at_end.transferring_ns - progress->at_start.transferring_ns;
        if (spent_ns > longest_ns) {
            longest_ns = spent_ns;
            longest = inquiry->work->cluster.members.items[i].collective;
        }
    }
    return longest;
}

/* With a member absent, only its own tasks can show that a long call was a long transfer. */
static bool waited_for_absent_rank(const struct inquiry *inquiry, uint32_t index)
{
    const struct cluster_collective *call = &inquiry->work->cluster.collectives.items[index];
    return call->includes_waiting && call->stalled_member == NO_INDEX &&
           call->transit_ns < call->transfer_ns / 2;
}

static void find_cause(struct inquiry *inquiry, struct cluster_collective *collective,
                       struct lateness *lateness)
{
    uint32_t late_capture = inquiry->work->cluster.members.items[collective->late_member].capture;
    struct approach late = approach_from_origin(inquiry, collective->late_member);
    struct approach waiting = approach_from_origin(inquiry, collective->waiting_member);
    start_from_last_meeting(inquiry, &late, &waiting);
    double more_ns[BLAME_CAUSE_COUNT] = {[BLAME_UNKNOWN] = (double)collective->longest_wait_ns};
    add_spending(inquiry, &late, 1, more_ns);
    add_spending(inquiry, &waiting, -1, more_ns);
    bool has_met = late.first != inquiry->work->cluster.ranks.items[late_capture].first_member;
    double later_ns = more_ns[BLAME_UNKNOWN];
    lateness->since_ns = late.since.time_ns;
    if (!has_met && -later_ns > MAX_HEAD_START_IN_WAITS * (double)collective->longest_wait_ns) {
        collective->cause = BLAME_UNKNOWN; /* It has only been recorded for longer. */
        return;
    }
    refine_spending(inquiry, &late, &waiting, more_ns);

    enum blame_cause cause = BLAME_UNKNOWN;
    for (enum blame_cause other = BLAME_COMPUTING; other < BLAME_CAUSE_COUNT; other++) {
        cause = more_ns[other] > more_ns[cause] ? other : cause;
    }
    if (cause == BLAME_HELD_UP || cause == BLAME_TRANSFER) {
        collective->earlier = longest_on_the_way(inquiry, &late, cause);
        cause = collective->earlier == NO_INDEX ? BLAME_UNKNOWN : cause;
    }
    if (cause == BLAME_TRANSFER && waited_for_absent_rank(inquiry, collective->earlier)) {
        cause = BLAME_NOT_UPLOADED;
    }
    collective->cause = cause;
    collective->is_late_start = cause == BLAME_UNKNOWN && !has_met &&
                                has_kernels(inquiry, late_capture) &&
                                2 * later_ns >= (double)collective->longest_wait_ns;
}

struct lateness *lateness_explain(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct inquiry inquiry = {work, bulk_new(cluster->members.count, sizeof *inquiry.progress),
                              bulk_new(cluster->ranks.count, sizeof *inquiry.origins_ns),
                              bulk_new(cluster->collectives.count, sizeof *inquiry.latenesses)};
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (cluster->ranks.items[i].wait_ns > 0 || cluster->ranks.items[i].caused_wait_ns > 0) {
            tally_capture(&inquiry, i);
        }
    }
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        if (cluster->collectives.items[i].wait_ns > 0) {
            find_cause(&inquiry, &cluster->collectives.items[i], &inquiry.latenesses[i]);
        }
    }
    bulk_free(inquiry.origins_ns);
    bulk_free(inquiry.progress);
    return inquiry.latenesses;
}
