/* deadlock.c - a super kernel keeps its cores while it waits, so whatever it waits for must fit in
 * the cores that are left. Each wait is traced back through what has to run before it passes.
 *
 * Traces can be as long as the graph, so they use a stack of their own. Marks carry the number of
 * the check that made them, so that no check has to clear any. */
#include "splitting.h"

enum {
    BYPASS_UNPAIRED_WAITS = 2
};

/* The rows that the check in hand has accepted on one stream. */
struct range {
    uint32_t check;
    uint32_t first;
    uint32_t last;
    uint32_t listed_by; /* The finished scope that last listed this stream, plus one. */
};

/* A scope that has passed. Its notifies carry the need of its kernels. */
struct finished {
    struct core_need need;
    uint32_t first_stream;
    uint32_t stream_count;
};

struct detector {
    struct fusion *fusion;
    const struct task_graph *graph;
    uint32_t check;
    bool has_accepted;
    struct core_need own;
    struct core_need outside;
    struct range *ranges;
    uint32_t *seen_in;     /* By node, as is the next. */
    uint32_t *finished_in; /* Plus one. */
    ARRAY(struct finished) finished;
    ARRAY(uint32_t) finished_streams;
    ARRAY(uint32_t) pending;
};

/* NULL unless the node is on one of our streams. */
static const struct range *range_at(const struct detector *detector, uint32_t row)
{
    const struct range *range = &detector->ranges[detector->graph->nodes.items[row].stream];
    return range->check == detector->check ? range : NULL;
}

static bool is_beyond_range(const struct detector *detector, uint32_t row)
{
    const struct range *range = range_at(detector, row);
    return range && row > range->last;
}

static const struct finished *finished_with(const struct detector *detector, uint32_t row)
{
    uint32_t index = detector->finished_in[row];
    return index > 0 && index <= detector->finished.count ? &detector->finished.items[index - 1]
                                                          : NULL;
}

/* A finished scope that shares a stream with ours has ended before ours begins. */
static bool is_linked(struct detector *detector, uint32_t row)
{
    const struct finished *scope = finished_with(detector, row);
    for (uint32_t i = 0; scope && i < scope->stream_count && fusion_spend(detector->fusion, 1);
         i++) {
        uint32_t stream = detector->finished_streams.items[scope->first_stream + i];
        if (detector->ranges[stream].check == detector->check) {
            return true;
        }
    }
    return false;
}

static bool add_need(struct detector *detector, struct core_need *to, struct core_need need)
{
    struct core_need cores = detector->fusion->options.cores;
    *to = need_max(*to, need);
    return detector->own.cube + detector->outside.cube <= cores.cube &&
           detector->own.vector + detector->outside.vector <= cores.vector;
}

static bool add_carried_need(struct detector *detector, uint32_t notify)
{
    const struct finished *scope = finished_with(detector, notify);
    return !scope || add_need(detector, &detector->outside, scope->need);
}

static enum deadlock_detail look_at_wait(struct detector *detector, uint32_t row)
{
    const struct task_node *nodes = detector->graph->nodes.items;
    uint32_t notify = task_graph_notify_of(detector->graph, row);
    if (notify == NO_INDEX || is_beyond_range(detector, notify)) {
        return notify == NO_INDEX ? DEADLOCK_NO_NOTIFY : DEADLOCK_NOTIFY_AFTER;
    }
    if (nodes[notify].stream != nodes[row].stream && !range_at(detector, notify)) {
        array_add(&detector->pending, notify);
    }
    return DEADLOCK_NONE;
}

/* Pushes what is still to be traced from; the last one pushed is traced first. */
static enum deadlock_detail look_at(struct detector *detector, uint32_t row)
{
    const struct task_node *node = &detector->graph->nodes.items[row];
    enum deadlock_detail detail = DEADLOCK_NONE;
    if (node->type == NODE_KERNEL && !add_need(detector, &detector->outside, node->need)) {
        detail = DEADLOCK_KERNEL_CORES;
    } else if (node->type == NODE_WAIT) {
        detail = look_at_wait(detector, row);
    } else if (node->type == NODE_NOTIFY) {
        if (!add_carried_need(detector, row)) {
            return DEADLOCK_NOTIFY_CORES;
        }
        uint32_t wait = detector->graph->events.items[node->event].sample_wait;
        const struct range *range = wait == NO_INDEX ? NULL : range_at(detector, wait);
        if (wait == NO_INDEX || (range && wait < range->first)) {
            return DEADLOCK_NONE;
        }
    }
    array_add(&detector->pending, row);
    return detail;
}

static enum deadlock_detail trace_back(struct detector *detector, uint32_t notify)
{
    enum deadlock_detail detail = DEADLOCK_NONE;
    detector->pending.count = 0;
    array_add(&detector->pending, notify);
    while (detector->pending.count > 0 && detail == DEADLOCK_NONE &&
           fusion_spend(detector->fusion, 2)) {
        uint32_t row = detector->pending.items[--detector->pending.count];
        detector->seen_in[row] = detector->check;
        if (detector->graph->nodes.items[row].position > 0 &&
            detector->seen_in[row - 1] != detector->check && !is_linked(detector, row - 1)) {
            detail = look_at(detector, row - 1);
        }
    }
    return detail;
}

static enum deadlock_detail check_wait(struct detector *detector, uint32_t row)
{
    uint32_t notify = task_graph_notify_of(detector->graph, row);
    if (notify == NO_INDEX) {
        bool is_bypassed = detector->graph->nodes.items[row].is_value &&
                           (detector->fusion->options.value_bypass & BYPASS_UNPAIRED_WAITS);
        return is_bypassed ? DEADLOCK_NONE : DEADLOCK_NO_NOTIFY;
    }
    if (!detector->has_accepted) {
        return DEADLOCK_FIRST_WAIT;
    }
    if (range_at(detector, notify)) {
        return is_beyond_range(detector, notify) ? DEADLOCK_NOTIFY_AFTER : DEADLOCK_NONE;
    }
    if (is_linked(detector, notify)) {
        return DEADLOCK_NONE;
    }
    return add_carried_need(detector, notify) ? trace_back(detector, notify)
                                              : DEADLOCK_NOTIFY_CORES;
}

static void accept(struct detector *detector, uint32_t row)
{
    struct range *range = &detector->ranges[detector->graph->nodes.items[row].stream];
    range->first = range->check == detector->check ? range->first : row;
    range->last = row;
    range->check = detector->seen_in[row] = detector->check;
    detector->has_accepted = true;
}

/* Returns the first member that fails, or the end of the scope. */
static uint32_t check_scope(struct detector *detector, const struct fusion_scope *scope,
                            enum deadlock_detail *detail)
{
    detector->check++;
    detector->has_accepted = false;
    detector->own = detector->outside = (struct core_need){0};
    uint32_t member = scope->first;
    for (; member < scope->first + scope->count; member++) {
        uint32_t row = detector->fusion->members.items[member];
        const struct task_node *node = &detector->graph->nodes.items[row];
        if (detector->seen_in[row] == detector->check) {
            continue;
        }
        *detail = node->type == NODE_WAIT ? check_wait(detector, row) : DEADLOCK_NONE;
        if (node->type == NODE_KERNEL && !add_need(detector, &detector->own, node->need)) {
            *detail = DEADLOCK_OWN_CORES;
        }
        if (*detail != DEADLOCK_NONE) {
            break;
        }
        accept(detector, row);
    }
    return member;
}

static void finish_members(struct detector *detector, uint32_t first, uint32_t end)
{
    struct finished scope = {.first_stream = (uint32_t)detector->finished_streams.count};
    uint32_t number = (uint32_t)detector->finished.count + 1;
    for (uint32_t i = first; i < end; i++) {
        const struct task_node *node = fusion_member(detector->fusion, i);
        scope.need = need_max(scope.need, node->need);
        detector->finished_in[detector->fusion->members.items[i]] = number;
        if (detector->ranges[node->stream].listed_by != number) {
            detector->ranges[node->stream].listed_by = number;
            array_add(&detector->finished_streams, node->stream);
            scope.stream_count++;
        }
    }
    array_add(&detector->finished, scope);
}

static void split_scope(struct detector *detector, struct cutter *cutter)
{
    struct fusion *fusion = detector->fusion;
    while (!fusion->failure) {
        uint32_t first = cutter->rest.first;
        enum deadlock_detail detail = DEADLOCK_NONE;
        uint32_t failed = check_scope(detector, &cutter->rest, &detail);
        if (detail == DEADLOCK_NONE) {
            finish_members(detector, first, failed);
            cutter_keep_rest(cutter);
            return;
        }
        uint32_t wait = failed;
        while (wait > first && fusion_member(fusion, wait)->type != NODE_WAIT) {
            wait--;
        }
        if (fusion_member(fusion, wait)->type != NODE_WAIT) {
            fusion->failure = "KERNEL_EXCEEDS_DEVICE";
            return;
        }
        const uint32_t *members = fusion->members.items;
        array_add(&fusion->cuts, (struct deadlock_cut){members[failed], members[wait], detail});
        finish_members(detector, first, wait);
        cutter_cut(cutter, wait, wait + 1, BREAK_DEADLOCK, members[failed]);
    }
}

void split_at_deadlocks(struct fusion *fusion)
{
    const struct task_graph *graph = &fusion->dump->origin;
    struct detector detector = {
        fusion,
        graph,
        .ranges = bulk_new(graph->streams.count, sizeof *detector.ranges),
        .seen_in = bulk_new(graph->nodes.count, sizeof *detector.seen_in),
        .finished_in = bulk_new(graph->nodes.count, sizeof *detector.finished_in),
    };
    struct cutter cutter = {fusion};
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        cutter_take(&cutter, fusion->scopes.items[i]);
        split_scope(&detector, &cutter);
    }
    cutter_finish(&cutter);
    bulk_free(detector.ranges);
    bulk_free(detector.seen_in);
    bulk_free(detector.finished_in);
    array_free(&detector.finished);
    array_free(&detector.finished_streams);
    array_free(&detector.pending);
}
