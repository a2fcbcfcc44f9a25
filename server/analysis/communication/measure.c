/* measure.c - the figures of each operator, from its tasks.
 *
 * Sums run over planes in order of first appearance and over tasks in the input's order, never by
 * time: the vendor's figures depend on it. Grouping is by counting, so all of it is O(tasks). */
#include <math.h>

#include "npuscope/model/warning.h"
#include "tasks.h"

struct measurer {
    struct capture *capture;
    struct task_rules rules;
    ARRAY(struct communication_channel) channels;
    ARRAY(struct communication_size) sizes;
    ARRAY(struct communication_link) links;
    int64_t operators_without_master;
    int64_t odd_runs;

    /* Of the operator in hand. */
    ARRAY(struct plane) planes;
    ARRAY(const struct collective_task *) tasks_by_plane;
    ARRAY(uint32_t) plane_of_task;
    struct channel_total totals[CHANNEL_COUNT];
};

/* Fills `planes`, in order of first appearance. */
static void split_planes(struct measurer *measurer, const uint32_t *ids, size_t count,
                         bool all_iterations)
{
    const struct collective_task *tasks = measurer->capture->collective_tasks.items;
    struct map places = {0};
    measurer->planes.count = 0;
    array_reserve(&measurer->plane_of_task, count);
    array_reserve(&measurer->tasks_by_plane, count);
    uint32_t *plane_of_task = measurer->plane_of_task.items;
    for (size_t i = 0; i < count; i++) {
        plane_of_task[i] = NO_INDEX;
        if (all_iterations || !tasks[ids[i]].is_other_iteration) {
            plane_of_task[i] =
                map_get_or_put(&places, tasks[ids[i]].plane, (uint32_t)measurer->planes.count);
            if (plane_of_task[i] == measurer->planes.count) {
                array_add(&measurer->planes, (struct plane){.start_ns = INT64_MAX});
            }
            struct plane *plane = &measurer->planes.items[plane_of_task[i]];
            plane->count++;
            plane->start_ns = number_min(plane->start_ns, tasks[ids[i]].start_ns);
        }
    }
    map_free(&places);

    const struct collective_task **next = measurer->tasks_by_plane.items;
    for (size_t i = 0; i < measurer->planes.count; i++) {
        struct plane *plane = &measurer->planes.items[i];
        plane->tasks = next;
        next += plane->count;
        plane->count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (plane_of_task[i] != NO_INDEX) {
            struct plane *plane = &measurer->planes.items[plane_of_task[i]];
            const struct collective_task *task = &tasks[ids[i]];
            double end_ns = (double)(task->start_ns - plane->start_ns) + task->duration_ns;
            plane->elapse_ns = end_ns > plane->elapse_ns ? end_ns : plane->elapse_ns;
            plane->tasks[plane->count++] = task;
        }
    }
}

static void book_transfer(struct measurer *measurer, struct communication_operator *op,
                          const struct plane_event *event)
{
    enum channel channel = event->channel == CHANNEL_UNKNOWN ? CHANNEL_SDMA : event->channel;
    struct channel_total *total = &measurer->totals[channel];
    total->size_mb += event->size_mb;
    total->time_ms += event->time_ms;
    channel_total_add_packets(
        total, &(struct communication_size){event->size_bytes, 1, event->time_ms, channel});
    op->transit_bytes = number_add(op->transit_bytes, event->size_bytes);
    op->lost_bytes = number_add(op->lost_bytes, event->swallowed_bytes);
    measurer->odd_runs += event->has_odd_transport;

    if (event->kind == EVENT_REMOTE_COPY && event->size_bytes > COPY_ALIGNMENT_BYTES) {
        int64_t duration_ns = collective_task_end_ns(event->task) - event->task->start_ns;
        op->copy_ns = number_add(op->copy_ns, duration_ns);
        if (event->size_bytes % COPY_ALIGNMENT_BYTES != 0) {
            op->unaligned_copy_ns = number_add(op->unaligned_copy_ns, duration_ns);
            op->unaligned_copies++;
        }
    }
}

struct plane_figures {
    uint32_t number;
    int64_t start_ns;
    struct communication_times times;
    bool has_remote_work;
};

/* Also books the plane's transfers on the operator and its channels. */
static struct plane_figures measure_plane(struct measurer *measurer,
                                          struct communication_operator *op, struct plane plane)
{
    struct plane_figures figures = {.number = plane.tasks[0]->plane,
                                    .start_ns = plane.start_ns,
                                    .times.elapse_ms = plane.elapse_ns / 1e6};
    struct communication_times *times = &figures.times;
    bool has_transferred = false;
    struct plane_walk walk = {&measurer->rules, plane};
    struct plane_event event;
    while (plane_walk_next(&walk, &event)) {
        op->irregular_runs += event.is_irregular;
        switch (event.kind) {
        case EVENT_WAIT:
            times->wait_ms += event.time_ms;
            times->synchronization_ms += has_transferred ? 0 : event.time_ms;
            break;
        case EVENT_REMOTE_COPY:
        case EVENT_RUN:
            times->transit_ms += event.time_ms;
            has_transferred = figures.has_remote_work = true;
            book_transfer(measurer, op, &event);
            break;
        case EVENT_OPEN_RUN:
            figures.has_remote_work = true;
            op->lost_bytes = number_add(op->lost_bytes, event.size_bytes);
            break;
        case EVENT_UNCLASSIFIED_COPY:
            op->unclassified_bytes = number_add(op->unclassified_bytes, event.size_bytes);
            break;
        case EVENT_LOCAL_COPY:
            break;
        }
    }
    return figures;
}

static bool is_more_critical(const struct plane_figures *a, const struct plane_figures *b)
{
    double a_ms = a->times.transit_ms + a->times.wait_ms;
    double b_ms = b->times.transit_ms + b->times.wait_ms;
    return a_ms > b_ms || (a_ms == b_ms && a->number < b->number);
}

/* The vendor's choice where tasks have no master flag; `b` appeared earlier. */
static bool is_better_stand_in(const struct plane_figures *a, const struct plane_figures *b)
{
    return a->has_remote_work && (!b->has_remote_work || a->number < b->number);
}

static struct communication_times with_elapse(struct communication_times times, double elapse_ms)
{
    times.elapse_ms = elapse_ms;
    times.idle_ms = elapse_ms - times.transit_ms - times.wait_ms;
    return times;
}

/* What the flags of an operator's tasks say. */
struct master {
    uint32_t plane; /* NO_INDEX if no task is flagged. */
    int64_t start_ns;
    bool has_flags;
    bool has_other_iterations;
};

static struct master find_master(const struct capture *capture, const uint32_t *ids, size_t count)
{
    struct master master = {NO_INDEX, INT64_MAX};
    for (size_t i = 0; i < count; i++) {
        const struct collective_task *task = &capture->collective_tasks.items[ids[i]];
        master.has_other_iterations |= task->is_other_iteration;
        master.has_flags |= task->master != MASTER_UNKNOWN;
        if (task->master == MASTER_YES && !task->is_other_iteration) {
            master.plane = master.plane == NO_INDEX ? task->plane : master.plane;
            master.start_ns = number_min(master.start_ns, task->start_ns);
        }
    }
    return master;
}

static void measure_times(struct measurer *measurer, struct communication_operator *op,
                          struct master master)
{
    struct plane_figures chosen = {0};
    struct plane_figures critical = {0};
    for (size_t i = 0; i < measurer->planes.count; i++) {
        struct plane_figures figures = measure_plane(measurer, op, measurer->planes.items[i]);
        if (i == 0 || (master.plane == NO_INDEX ? is_better_stand_in(&figures, &chosen)
                                                : figures.number == master.plane)) {
            chosen = figures;
        }
        if (i == 0 || is_more_critical(&figures, &critical)) {
            critical = figures;
        }
    }

    const struct collective *collective = &measurer->capture->collectives.items[op->collective];
    int64_t start_ns = master.plane == NO_INDEX ? chosen.start_ns : master.start_ns;
    double elapse_ms = chosen.times.elapse_ms;
    double critical_elapse_ms = critical.times.elapse_ms;
    if (master.plane == NO_INDEX && collective_has_times(collective)) {
        start_ns = collective->start_ns;
        elapse_ms = critical_elapse_ms = collective_elapse_ms(collective);
    }
    measurer->operators_without_master += master.plane == NO_INDEX && master.has_flags;
    op->start_ns = start_ns;
    op->start_us = communication_microseconds(start_ns);
    op->times = with_elapse(chosen.times, elapse_ms);
    op->master_plane = chosen.number;
    op->critical = with_elapse(critical.times, critical_elapse_ms);
    op->critical_plane = critical.number;
}

/* Moves the operator's channel totals to the tables. */
static void keep_channels(struct measurer *measurer, struct communication_operator *op,
                          uint32_t row)
{
    struct channel_total *totals = measurer->totals;
    totals[CHANNEL_SDMA].size_mb +=
        totals[CHANNEL_HCCS].size_mb + totals[CHANNEL_PCIE].size_mb + totals[CHANNEL_SIO].size_mb;
    totals[CHANNEL_SDMA].time_ms +=
        totals[CHANNEL_HCCS].time_ms + totals[CHANNEL_PCIE].time_ms + totals[CHANNEL_SIO].time_ms;

    op->first_channel = (uint32_t)measurer->channels.count;
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        struct channel_total *total = &totals[channel];
        if (total->packets == 0 && total->size_mb == 0 && total->time_ms == 0) {
            continue;
        }
        array_add(&measurer->channels,
                  (struct communication_channel){
                      total->size_mb, total->time_ms, channel_total_large_packet_ratio(total), row,
                      (uint32_t)measurer->sizes.count, (uint32_t)total->sizes.count, channel});
        for (size_t i = 0; i < total->sizes.count; i++) {
            array_add(&measurer->sizes, total->sizes.items[i]);
        }
        op->channel_count++;
        channel_total_free(total);
    }
}

static void book_link(struct measurer *measurer, struct map *places,
                      const struct plane_event *event)
{
    uint32_t src = event->task->src_rank;
    uint32_t dst = event->task->dst_rank == NO_INDEX ? src : event->task->dst_rank;
    uint32_t place = map_get_or_put(places, map_pair(src, dst), (uint32_t)measurer->links.count);
    if (place == measurer->links.count) {
        array_add(&measurer->links, (struct communication_link){.src_rank = src, .dst_rank = dst});
    }
    struct communication_link *link = &measurer->links.items[place];
    link->size_mb += event->size_mb;
    link->time_ms += event->time_ms;
    /* SDMA is a way to copy, not a kind of link. */
    link->transport = event->channel == CHANNEL_SDMA ? CHANNEL_UNKNOWN : event->channel;
}

static void measure_links(struct measurer *measurer, struct communication_operator *op)
{
    struct map places = {0};
    op->first_link = (uint32_t)measurer->links.count;
    for (size_t i = 0; i < measurer->planes.count; i++) {
        struct plane_walk walk = {&measurer->rules, measurer->planes.items[i], .needs_ranks = true};
        struct plane_event event;
        while (plane_walk_next(&walk, &event)) {
            if (event.kind == EVENT_LOCAL_COPY || event.kind == EVENT_REMOTE_COPY ||
                event.kind == EVENT_RUN) {
                book_link(measurer, &places, &event);
            }
        }
    }
    op->link_count = (uint32_t)places.count;
    map_free(&places);
}

/* Waits count too: a receive over RDMA moves no bytes, and so has no link. */
static uint32_t find_peer(const struct capture *capture, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct collective_task *task = &capture->collective_tasks.items[ids[i]];
        if (task->dst_rank != NO_INDEX && task->dst_rank != task->src_rank) {
            return task->dst_rank;
        }
    }
    return NO_INDEX;
}

static void measure_operator(struct measurer *measurer, const uint32_t *ids, size_t count)
{
    struct capture *capture = measurer->capture;
    struct communication_operator op = communication_operator_unknown();
    op.origin = COMMUNICATION_FROM_TASKS;
    op.collective = capture->collective_tasks.items[ids[0]].collective;
    op.transit_bytes = op.lost_bytes = op.unclassified_bytes = 0;
    op.copy_ns = op.unaligned_copy_ns = 0;

    /* Sends and receives have no barrier after their acknowledgement. */
    struct collective *collective = &capture->collectives.items[op.collective];
    struct text name = capture_text(capture, collective->name);
    bool is_pair = text_contains_any_case(name, "send") || text_contains_any_case(name, "receive");
    measurer->rules.closing_tasks = is_pair ? 2 : 4;
    if (is_pair && operator_type_of_name(name) != OPERATOR_BATCH_SEND_RECEIVE) {
        collective->peer = find_peer(capture, ids, count);
    }

    struct master master = find_master(capture, ids, count);
    split_planes(measurer, ids, count, false);
    measure_times(measurer, &op, master);
    keep_channels(measurer, &op,
                  (uint32_t)capture_view(capture, &communication_operator_table).count);
    if (master.has_other_iterations) {
        split_planes(measurer, ids, count, true);
    }
    measure_links(measurer, &op);
    store_append(capture->store, &communication_operator_table, &op);
}

/* Returns the ids of the usable tasks, by operator in order of first task. */
static uint32_t *group_tasks(const struct capture *capture, size_t *count)
{
    const struct collective_task *tasks = capture->collective_tasks.items;
    uint32_t *room = bulk_new(capture->collectives.count, sizeof *room);
    uint32_t *next = bulk_new(capture->collectives.count, sizeof *next);
    uint32_t *ids = bulk_new(capture->collective_tasks.count, sizeof *ids);
    for (size_t i = 0; i < capture->collective_tasks.count; i++) {
        if (collective_task_is_usable(&tasks[i])) {
            room[tasks[i].collective]++;
        }
    }
    *count = 0;
    for (uint32_t i = 0; i < capture->collective_tasks.count; i++) {
        uint32_t collective = tasks[i].collective;
        if (collective_task_is_usable(&tasks[i])) {
            if (room[collective] > 0) {
                next[collective] = (uint32_t)*count;
                *count += room[collective];
                room[collective] = 0;
            }
            ids[next[collective]++] = i;
        }
    }
    bulk_free(room);
    bulk_free(next);
    return ids;
}

static void keep_results(struct measurer *measurer)
{
    struct store *store = measurer->capture->store;
    store_take_array(store, &communication_channel_table, &measurer->channels);
    store_take_array(store, &communication_size_table, &measurer->sizes);
    store_take_array(store, &communication_link_table, &measurer->links);
    warning_add(store, WARNING_NO_MASTER_TASK, measurer->operators_without_master, NULL, NO_VALUE,
                "a communication operator has no task on its main stream, so its times are those "
                "of its lowest plane that moves data");
    warning_add(store, WARNING_UNKNOWN_RDMA_TRANSPORT, measurer->odd_runs, NULL, NO_VALUE,
                "RDMA payloads name a transport that is no channel, such as ROCE or UB; they are "
                "counted as RDMA");
}

void measure_operators(struct capture *capture)
{
    const struct collective_task *tasks = capture->collective_tasks.items;
    struct measurer measurer = {.capture = capture, .rules = task_rules_of(capture->store)};
    size_t count;
    uint32_t *ids = group_tasks(capture, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && tasks[ids[end]].collective == tasks[ids[first]].collective) {
            end++;
        }
        measure_operator(&measurer, ids + first, end - first);
    }
    if (count > 0) {
        keep_results(&measurer);
    }
    bulk_free(ids);
    array_free(&measurer.planes);
    array_free(&measurer.tasks_by_plane);
    array_free(&measurer.plane_of_task);
}
