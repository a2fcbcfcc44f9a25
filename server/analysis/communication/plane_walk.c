/* plane_walk.c - reads the tasks of one plane as waits and transfers.
 *
 * An RDMASend only posts work, so RDMA is measured by runs: a stretch of payloads and a fixed
 * number of closing tasks, which the vendor takes by position, whatever they are. */
#include "tasks.h"

enum {
    NOTIFICATION_BYTES = 4,
    PREFETCH_TASKS = 12 /* Planes take turns in the input, so the tasks of one lie far apart. */
};

struct task_rules task_rules_of(const struct store *store)
{
    return (struct task_rules){.sdma = store_find_string(store, text_of("SDMA")),
                               .on_chip = store_find_string(store, text_of("ON_CHIP")),
                               .hccs = store_find_string(store, text_of("HCCS")),
                               .hccs_sw = store_find_string(store, text_of("HCCS_SW")),
                               .pcie = store_find_string(store, text_of("PCIE")),
                               .sio = store_find_string(store, text_of("SIO")),
                               .rdma = store_find_string(store, text_of("RDMA"))};
}

static bool is_send_at(struct plane plane, size_t at)
{
    return at < plane.count && plane.tasks[at]->kind == TASK_RDMA_SEND;
}

static bool is_payload_at(struct plane plane, size_t at)
{
    const struct collective_task *task = plane.tasks[at];
    if (task->payload != PAYLOAD_UNKNOWN || task->kind != TASK_RDMA_SEND) {
        return task->payload == PAYLOAD_YES;
    }
    /* A trace does not say. A payload the size of a notification shows by the notification that
     * follows it alone. */
    return task->size_bytes != NOTIFICATION_BYTES ||
           (is_send_at(plane, at + 1) && plane.tasks[at + 1]->size_bytes == NOTIFICATION_BYTES &&
            !is_send_at(plane, at + 2));
}

static bool moves_data(const struct collective_task *task)
{
    return task->kind == TASK_MEMCPY || task->kind == TASK_REDUCE_INLINE;
}

/* By a copy's link or a run's transport. */
static enum channel channel_of_word(const struct task_rules *rules, uint32_t word)
{
    return word == rules->hccs   ? CHANNEL_HCCS
           : word == rules->pcie ? CHANNEL_PCIE
           : word == rules->sio  ? CHANNEL_SIO
                                 : CHANNEL_UNKNOWN;
}

static void close_run(struct plane_walk *walk, struct plane_event *run)
{
    const struct task_rules *rules = walk->rules;
    for (size_t i = 0; i < rules->closing_tasks; i++, walk->next++) {
        const struct collective_task *task = walk->plane.tasks[walk->next];
        if (is_payload_at(walk->plane, walk->next) ||
            (moves_data(task) && task->transport == rules->sdma)) {
            run->swallowed_bytes = number_add(run->swallowed_bytes, task->size_bytes);
            run->is_irregular = true;
        }
    }
    const struct collective_task *last = walk->plane.tasks[walk->next - 1];
    run->time_ms = ((double)(last->start_ns - run->task->start_ns) + last->duration_ns) / 1e6;

    uint32_t transport = run->task->transport;
    run->channel = transport == rules->rdma   ? CHANNEL_RDMA
                   : transport == rules->sdma ? CHANNEL_SDMA
                                              : channel_of_word(rules, transport);
    if (run->channel == CHANNEL_UNKNOWN) {
        run->channel = CHANNEL_RDMA;
        run->has_odd_transport = true;
    }
}

static void read_run(struct plane_walk *walk, struct plane_event *run)
{
    struct plane plane = walk->plane;
    *run = (struct plane_event){.kind = EVENT_RUN, .task = plane.tasks[walk->next]};
    for (; walk->next < plane.count && is_payload_at(plane, walk->next); walk->next++) {
        const struct collective_task *task = plane.tasks[walk->next];
        run->size_bytes = number_add(run->size_bytes, task->size_bytes);
        run->size_mb += (double)task->size_bytes / 1e6;
        run->is_irregular |= task->dst_rank != run->task->dst_rank;
    }
    if (plane.count - walk->next >= walk->rules->closing_tasks) {
        close_run(walk, run);
    } else {
        run->kind = EVENT_OPEN_RUN;
        run->is_irregular = true;
    }
}

static bool read_task(const struct task_rules *rules, const struct collective_task *task,
                      struct plane_event *event)
{
    *event = (struct plane_event){.task = task,
                                  .size_bytes = task->size_bytes,
                                  .size_mb = (double)task->size_bytes / 1e6,
                                  .time_ms = task->duration_ns / 1e6};
    if (!moves_data(task)) {
        event->kind = EVENT_WAIT;
        return task->kind == TASK_NOTIFY_WAIT;
    }
    if (task->transport != rules->sdma) {
        event->kind = EVENT_UNCLASSIFIED_COPY;
        return true;
    }
    event->kind = task->link == rules->on_chip ? EVENT_LOCAL_COPY : EVENT_REMOTE_COPY;
    event->channel = task->link == rules->on_chip   ? CHANNEL_LOCAL
                     : task->link == rules->hccs_sw ? CHANNEL_HCCS
                                                    : channel_of_word(rules, task->link);
    return true;
}

bool plane_walk_next(struct plane_walk *walk, struct plane_event *event)
{
    for (; walk->next < walk->plane.count; walk->next++) {
        const struct collective_task *task = walk->plane.tasks[walk->next];
        if (walk->next + PREFETCH_TASKS < walk->plane.count) {
            __builtin_prefetch(walk->plane.tasks[walk->next + PREFETCH_TASKS]);
        }
        if (walk->needs_ranks && (task->src_rank == NO_INDEX || task->dst_is_null)) {
            continue;
        }
        if (is_payload_at(walk->plane, walk->next)) {
            read_run(walk, event);
            return true;
        }
        if (read_task(walk->rules, task, event)) {
            walk->next++;
            return true;
        }
    }
    return false;
}
