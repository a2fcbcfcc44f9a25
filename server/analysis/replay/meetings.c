/* meetings.c - ties the members of each collective together. A member's transfer runs from the
 * latest start among them to its own end; the rest is waiting, which a replay works out anew. */
#include "npuscope/base/sort.h"
#include "part.h"

static int order_by_start(uint32_t a, uint32_t b, const void *context)
{
    const struct replay *replay = context;
    return COMPARE(replay->points.items[replay->tasks.items[a].start].time_ns,
                   replay->points.items[replay->tasks.items[b].start].time_ns);
}

static int order_by_end(uint32_t a, uint32_t b, const void *context)
{
    const struct replay *replay = context;
    return COMPARE(replay->points.items[replay->tasks.items[a].start + 1].time_ns,
                   replay->points.items[replay->tasks.items[b].start + 1].time_ns);
}

/* A member that ended before another began, as a buffered send does, did not wait for it. So there
 * is a point for each set of starts that some end waits for, and each builds on the one before. */
static void link_members(struct replay *replay, uint32_t *members, size_t count,
                         struct id_list *by_end)
{
    sort_indexes(members, count, order_by_start, replay);
    by_end->count = 0;
    for (size_t i = 0; i < count; i++) {
        array_add(by_end, members[i]);
    }
    sort_indexes(by_end->items, count, order_by_end, replay);
    uint32_t met = NO_INDEX;
    for (size_t i = 0, begun = 0; i < count; i++) {
        const struct task *task = &replay->tasks.items[by_end->items[i]];
        int64_t end_ns = replay->points.items[task->start + 1].time_ns;
        size_t first = begun;
        while (begun < count &&
               replay->points.items[replay->tasks.items[members[begun]].start].time_ns <=
                   end_ns + SKEW_NS) {
            begun++;
        }
        if (begun > first) {
            uint32_t before = met;
            met = graph_add_point(
                replay, replay->points.items[replay->tasks.items[members[begun - 1]].start].time_ns,
                POINT_MEETING, members[begun - 1]);
            if (before != NO_INDEX) {
                graph_add_edge(replay, before, met, 0);
            }
            for (; first < begun; first++) {
                graph_add_edge(replay, replay->tasks.items[members[first]].start, met, 0);
            }
        }
        uint32_t edge = task_edge(replay, task);
        if (edge != NO_INDEX) {
            replay->edges.items[edge].source = met;
            replay->measured_lags.items[edge] = end_ns - replay->points.items[met].time_ns;
        }
    }
}

/* `tasks` finds those of communication by capture and slice. */
static void add_matched(struct replay *replay, const struct map *tasks, bool *is_met)
{
    const struct cluster *cluster = &replay->cluster;
    struct id_list by_end = {0};
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *call = &cluster->collectives.items[i];
        struct meeting meeting = {(uint32_t)replay->members.count, 0, i};
        bool lacks_timeline = false;
        for (size_t k = 0; k < call->members; k++) {
            const struct cluster_member *member = cluster_member_at(cluster, call, k);
            uint32_t task = map_get(tasks, map_pair(member->capture, member->slice));
            lacks_timeline |= member->slice == NO_INDEX;
            if (task != NO_INDEX && !is_met[task]) {
                is_met[task] = true;
                array_add(&replay->members, task);
                meeting.member_count++;
            }
        }
        if (meeting.member_count > 1) {
            link_members(replay, &replay->members.items[meeting.first_member], meeting.member_count,
                         &by_end);
        }
        if (meeting.member_count > 0) {
            replay->summary.includes_waiting |= call->includes_waiting || lacks_timeline;
            array_add(&replay->meetings, meeting);
        }
    }
    array_free(&by_end);
}

void meetings_add(struct replay *replay)
{
    struct map tasks = {0};
    bool *is_met = bulk_new(replay->tasks.count, sizeof *is_met);
    for (uint32_t i = 0; i < replay->tasks.count; i++) {
        const struct task *task = &replay->tasks.items[i];
        if (task->cause == CAUSE_COMMUNICATION) {
            map_put(&tasks, map_pair(replay->parts.items[task->part].index, task->slice), i);
        }
    }
    add_matched(replay, &tasks, is_met);
    for (uint32_t i = 0; tasks.count > replay->members.count && i < replay->tasks.count; i++) {
        const struct task *task = &replay->tasks.items[i];
        if (task->cause == CAUSE_COMMUNICATION && !is_met[i]) {
            replay->summary.includes_waiting |=
                replay->parts.items[task->part].capture->collectives.items[task->row].rank_count !=
                1;
            array_add(&replay->meetings,
                      (struct meeting){(uint32_t)replay->members.count, 1, NO_INDEX});
            array_add(&replay->members, i);
        }
    }
    bulk_free(is_met);
    map_free(&tasks);
}
