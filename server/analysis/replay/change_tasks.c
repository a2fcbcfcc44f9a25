/* change_tasks.c - changes to the durations of kernels and copies, and to transfers. */
#include <math.h>

#include "npuscope/analysis/efficiency.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/median.h"
#include "scenario.h"

static int64_t changed_ns(const struct change *change, int64_t lag_ns)
{
    return lag_ns == NO_VALUE                  ? lag_ns
           : change->action == ACTION_DURATION ? (int64_t)change->amount
                                               : scale_lag(lag_ns, change->amount);
}

struct selection {
    struct replay *replay;
    const struct change *change;
    struct id_list tasks;
};

static uint64_t task_name_hash(const struct part *part, const struct task *task)
{
    return text_hash(capture_text(part->capture, task->name));
}

static void count_tasks(void *context, uint32_t index, struct name_totals *totals)
{
    struct selection *selection = context;
    struct replay *replay = selection->replay;
    struct part *part = &replay->parts.items[index];
    select_tasks(replay, part, selection->change, &selection->tasks);
    for (size_t i = 0; i < selection->tasks.count; i++) {
        const struct task *task = &replay->tasks.items[selection->tasks.items[i]];
        name_totals_add(totals, task_name_hash(part, task),
                        (double)number_max(replay->lags[task_edge(replay, task)], 0));
    }
}

static void drop_lags(struct replay *replay, uint32_t point, enum path_cause cause)
{
    EACH_EDGE(edge, replay, point) {
        if (graph_cause(replay, replay->edges.items[edge].source, point) == cause) {
            replay->lags[edge] = scale_lag(replay->lags[edge], 0);
        }
    }
}

/* Of one sequence, the member that came last. */
struct fusion {
    const struct task *task;
    uint32_t call;
    int64_t calls;
};

/* One kernel takes the time that the efficiency analysis expects, and only the first member of an
 * occurrence is still launched. */
static void fuse(struct replay *replay, const struct part *part, const struct id_list *tasks)
{
    size_t count;
    const struct sequence_row *rows = store_rows(part->capture->store, &sequence_row_table, &count);
    struct fusion *fusions = bulk_new(count, sizeof *fusions);
    bool is_gpu = efficiency_of(part->capture).is_gpu;
    for (size_t i = 0; i < tasks->count; i++) {
        const struct task *task = &replay->tasks.items[tasks->items[i]];
        const struct kernel *kernel = &part->capture->kernels.items[task->row];
        const struct sequence_row *row = &rows[kernel->sequence];
        struct fusion *last = &fusions[kernel->sequence];
        int64_t *lag_ns = &replay->lags[task_edge(replay, task)];
        *lag_ns = scale_lag(
            *lag_ns,
            row->pattern == PATTERN_OPTIMIZER
                ? 0.5
                : fmax(1 - (double)row->saving_ns / (double)number_max(row->total_ns, 1), 0));
        bool is_new_call = !last->task || !is_gpu || kernel->operator_slice == NO_INDEX ||
                           kernel->operator_slice != last->call;
        bool is_first = is_new_call && last->calls++ % number_max(row->calls / row->count, 1) == 0;
        if (!is_first && last->task) {
            drop_lags(replay, task->start, CAUSE_LATENCY);
            if (task->launch != NO_INDEX && task->launch != last->task->launch) {
                drop_lags(replay, task->launch, CAUSE_HOST);
            }
            if (task->enqueue != NO_INDEX && task->enqueue != last->task->enqueue) {
                drop_lags(replay, task->enqueue, CAUSE_HOST);
            }
        }
        *last = (struct fusion){task, kernel->operator_slice, last->calls};
    }
    bulk_free(fusions);
}

int64_t change_tasks(struct replay *replay, const struct change *change)
{
    struct selection selection = {replay, change};
    struct peers peers = {replay, count_tasks, &selection};
    int64_t matched = 0;
    if (change->action == ACTION_LIKE_PEERS) {
        peers_count(&peers, change);
    }
    for (uint32_t index = 0; index < replay->parts.count; index++) {
        struct part *part = &replay->parts.items[index];
        if (!change_has_rank(change, part->rank)) {
            continue;
        }
        select_tasks(replay, part, change, &selection.tasks);
        matched += (int64_t)selection.tasks.count;
        if (change->action == ACTION_FUSE) {
            fuse(replay, part, &selection.tasks);
            continue;
        }
        for (size_t i = 0; i < selection.tasks.count; i++) {
            const struct task *task = &replay->tasks.items[selection.tasks.items[i]];
            int64_t *lag_ns = &replay->lags[task_edge(replay, task)];
            *lag_ns =
                peers.totals
                    ? scale_lag(*lag_ns, peers_factor(&peers, index, task_name_hash(part, task)))
                    : changed_ns(change, *lag_ns);
        }
    }
    peers_free(&peers);
    array_free(&selection.tasks);
    return matched;
}

static const struct task *member_of(const struct replay *replay, const struct meeting *meeting,
                                    size_t place)
{
    return &replay->tasks.items[replay->members.items[meeting->first_member + place]];
}

/* Collectives of one type, size and number of members. */
struct kind {
    ARRAY(int64_t) transfers_ns;
    int64_t usual_ns;
};

struct kinds {
    struct intern_pool keys;
    ARRAY(struct kind) all;
};

static struct kind *kind_of(const struct replay *replay, const struct meeting *meeting,
                            struct kinds *kinds)
{
    const struct task *task = member_of(replay, meeting, 0);
    const struct capture *capture = replay->parts.items[task->part].capture;
    const struct collective *call = &capture->collectives.items[task->row];
    enum operator_type type = operator_type_of(capture->store, call);
    int64_t key[] = {type == OPERATOR_RECEIVE ? OPERATOR_SEND : type,
                     collective_size_bytes(capture->store, call), meeting->member_count};
    uint32_t place = intern(&kinds->keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (place == kinds->all.count) {
        array_add(&kinds->all, (struct kind){.usual_ns = INT64_MAX});
    }
    return &kinds->all.items[place];
}

static void measure_kinds(const struct replay *replay, const struct change *change,
                          struct kinds *kinds)
{
    for (size_t i = 0; i < replay->meetings.count; i++) {
        const struct meeting *meeting = &replay->meetings.items[i];
        uint32_t edge = task_edge(replay, member_of(replay, meeting, meeting->member_count - 1));
        if (edge != NO_INDEX && !select_meeting(replay, meeting, change)) {
            struct kind *kind = kind_of(replay, meeting, kinds);
            array_add(&kind->transfers_ns, number_max(replay->lags[edge], 0));
        }
    }
    for (size_t i = 0; i < kinds->all.count; i++) {
        struct kind *kind = &kinds->all.items[i];
        kind->usual_ns = median_of(kind->transfers_ns.items, kind->transfers_ns.count).value;
        array_free(&kind->transfers_ns);
    }
}

int64_t change_communication(struct replay *replay, const struct change *change)
{
    struct kinds kinds = {0};
    int64_t matched = 0;
    if (change->action == ACTION_LIKE_PEERS) {
        measure_kinds(replay, change, &kinds);
    } else if (change->action == ACTION_OVERLAP && !replay->is_overlapped) {
        replay->is_overlapped = bulk_new(replay->tasks.count, sizeof *replay->is_overlapped);
    }
    for (size_t i = 0; i < replay->meetings.count; i++) {
        const struct meeting *meeting = &replay->meetings.items[i];
        if (!select_meeting(replay, meeting, change)) {
            continue;
        }
        matched++;
        int64_t usual_ns =
            change->action == ACTION_LIKE_PEERS ? kind_of(replay, meeting, &kinds)->usual_ns : 0;
        for (size_t k = 0; k < meeting->member_count; k++) {
            uint32_t edge = task_edge(replay, member_of(replay, meeting, k));
            if (change->action == ACTION_OVERLAP) {
                replay->is_overlapped[replay->members.items[meeting->first_member + k]] = true;
            } else if (edge != NO_INDEX) {
                replay->lags[edge] = change->action == ACTION_LIKE_PEERS
                                         ? number_min(replay->lags[edge], usual_ns)
                                         : changed_ns(change, replay->lags[edge]);
            }
        }
    }
    intern_free(&kinds.keys);
    array_free(&kinds.all);
    return matched;
}

int64_t replay_selected_ns(struct replay *replay, const struct change *change, uint32_t capture)
{
    struct id_list tasks = {0};
    for (size_t i = 0; change->target != TARGET_COMMUNICATION && i < replay->parts.count; i++) {
        if (replay->parts.items[i].index == capture) {
            select_tasks(replay, &replay->parts.items[i], change, &tasks);
        }
    }
    for (size_t i = 0; change->target == TARGET_COMMUNICATION && i < replay->meetings.count; i++) {
        const struct meeting *meeting = &replay->meetings.items[i];
        for (size_t k = 0,
                    count = select_meeting(replay, meeting, change) ? meeting->member_count : 0;
             k < count; k++) {
            if (replay->parts.items[member_of(replay, meeting, k)->part].index == capture) {
                array_add(&tasks, replay->members.items[meeting->first_member + k]);
            }
        }
    }
    int64_t total_ns = 0;
    for (size_t i = 0; i < tasks.count; i++) {
        uint32_t edge = task_edge(replay, &replay->tasks.items[tasks.items[i]]);
        total_ns = number_add(
            total_ns, edge == NO_INDEX ? 0 : number_max(replay->measured_lags.items[edge], 0));
    }
    array_free(&tasks);
    return total_ns;
}
