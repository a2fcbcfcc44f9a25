/* splitting.c - the steps that need no search: the sweep, all-core barriers, and streams that have
 * no kernel in a scope. The sweep costs O(nodes x streams), the others O(nodes). */
#include "splitting.h"

struct sweep {
    struct fusion *fusion;
    const struct task_graph *graph;
    uint32_t *heads;         /* By stream: the row of its first node not yet passed. */
    uint32_t *settled_heads; /* The same, before the scope in hand. */
};

/* NULL at the end of the stream. */
static const struct task_node *head_of(const struct sweep *sweep, size_t stream)
{
    const struct task_stream *own = &sweep->graph->streams.items[stream];
    return sweep->heads[stream] < own->first + own->count
               ? &sweep->graph->nodes.items[sweep->heads[stream]]
               : NULL;
}

static bool is_blocked(const struct sweep *sweep, size_t stream)
{
    uint32_t notify = task_graph_notify_of(sweep->graph, sweep->heads[stream]);
    return notify != NO_INDEX && notify >= sweep->heads[sweep->graph->nodes.items[notify].stream];
}

static bool has_unfusible_head(const struct sweep *sweep, size_t stream)
{
    return head_of(sweep, stream) && sweep->fusion->reasons[sweep->heads[stream]] != REASON_NONE;
}

static void pass_unfusible_heads(struct sweep *sweep)
{
    size_t streams = sweep->graph->streams.count;
    for (bool has_moved = true; has_moved && fusion_spend(sweep->fusion, streams);) {
        has_moved = false;
        for (size_t stream = 0; stream < streams; stream++) {
            while (has_unfusible_head(sweep, stream) && !is_blocked(sweep, stream)) {
                sweep->heads[stream]++;
                has_moved = true;
            }
        }
    }
}

/* The fusible head with the lowest id. With `like`, only one that is unblocked and has its flags.
 */
static const struct task_node *lowest_head(struct sweep *sweep, const struct task_node *like)
{
    const struct task_node *lowest = NULL;
    size_t streams =
        fusion_spend(sweep->fusion, sweep->graph->streams.count) ? sweep->graph->streams.count : 0;
    for (size_t stream = 0; stream < streams; stream++) {
        const struct task_node *head = head_of(sweep, stream);
        if (head && (!lowest || head->id < lowest->id) && !has_unfusible_head(sweep, stream) &&
            (!like || (head->flags == like->flags && !is_blocked(sweep, stream)))) {
            lowest = head;
        }
    }
    return lowest;
}

static bool sweep_scope(struct sweep *sweep)
{
    struct fusion *fusion = sweep->fusion;
    size_t streams = sweep->graph->streams.count;
    pass_unfusible_heads(sweep);
    memcpy(sweep->settled_heads, sweep->heads, streams * sizeof *sweep->heads);
    struct fusion_scope scope = {(uint32_t)fusion->members.count, 0,
                                 (uint32_t)fusion->triggers.count, 0, NO_INDEX};
    const struct task_node *first = lowest_head(sweep, NULL);
    for (const struct task_node *next; first && (next = lowest_head(sweep, first)); scope.count++) {
        array_add(&fusion->members, sweep->heads[next->stream]++);
    }
    for (size_t stream = 0; scope.count > 0 && stream < streams; stream++) {
        if (has_unfusible_head(sweep, stream) &&
            (sweep->heads[stream] != sweep->settled_heads[stream] || !is_blocked(sweep, stream))) {
            array_add(&fusion->triggers, sweep->heads[stream]);
            scope.trigger_count++;
            scope.break_reason = BREAK_UNFUSIBLE;
        }
    }
    if (scope.count > 0) {
        array_add(&fusion->scopes, scope);
    }
    return scope.count > 0;
}

void split_by_sweep(struct fusion *fusion)
{
    const struct task_graph *graph = &fusion->dump->origin;
    struct sweep sweep = {fusion, graph, bulk_new(graph->streams.count, sizeof(uint32_t)),
                          bulk_new(graph->streams.count, sizeof(uint32_t))};
    for (size_t stream = 0; stream < graph->streams.count; stream++) {
        sweep.heads[stream] = graph->streams.items[stream].first;
    }
    fusion->scopes.count = fusion->members.count = fusion->triggers.count = fusion->cuts.count = 0;
    while (sweep_scope(&sweep)) {
    }
    bulk_free(sweep.heads);
    bulk_free(sweep.settled_heads);
}

void cutter_take(struct cutter *cutter, struct fusion_scope scope)
{
    cutter->rest = scope;
    cutter->last_work = scope.first + scope.count;
    while (cutter->last_work > scope.first &&
           !task_node_is_work(fusion_member(cutter->fusion, cutter->last_work - 1))) {
        cutter->last_work--;
    }
}

void cutter_cut(struct cutter *cutter, uint32_t end, uint32_t resume, enum break_reason reason,
                uint32_t trigger)
{
    struct fusion_scope part = cutter->rest;
    part.count = end - part.first;
    /* A cut that takes no kernel off the scope is not what ended it. */
    if (end < cutter->last_work) {
        part.break_reason = reason;
        part.first_trigger = (uint32_t)cutter->fusion->triggers.count;
        part.trigger_count = 1;
        array_add(&cutter->fusion->triggers, trigger);
    }
    if (part.count > 0) {
        array_add(&cutter->parts, part);
    }
    cutter->rest.count -= resume - cutter->rest.first;
    cutter->rest.first = resume;
}

void cutter_keep_rest(struct cutter *cutter)
{
    if (cutter->rest.count > 0) {
        array_add(&cutter->parts, cutter->rest);
    }
}

void cutter_finish(struct cutter *cutter)
{
    struct fusion *fusion = cutter->fusion;
    fusion->scopes.count = 0;
    for (size_t i = 0; i < cutter->parts.count; i++) {
        array_add(&fusion->scopes, cutter->parts.items[i]);
    }
    array_free(&cutter->parts);
}

/* A barrier spans both kinds of core, also the kind that its kernel does not use. */
static struct core_need need_with_barrier(const struct task_node *node)
{
    struct core_need need = node->need;
    if (node->is_barrier && need.vector == 0) {
        need.vector = 2 * need.cube;
    } else if (node->is_barrier && need.cube == 0) {
        need.cube = (need.vector + 1) / 2;
    }
    return need;
}

/* A kernel that synchronises all its cores must be launched on just that many. */
void split_at_barriers(struct fusion *fusion)
{
    struct cutter cutter = {fusion};
    for (size_t index = 0; index < fusion->scopes.count; index++) {
        struct fusion_scope scope = fusion->scopes.items[index];
        struct core_need most = {0};
        bool has_barrier = false;
        cutter_take(&cutter, scope);
        for (uint32_t i = scope.first; i < scope.first + scope.count; i++) {
            const struct task_node *node = fusion_member(fusion, i);
            struct core_need need = need_with_barrier(node);
            bool is_smaller = (need.cube > 0 && need.cube < most.cube) ||
                              (need.vector > 0 && need.vector < most.vector);
            bool is_larger = need.cube > most.cube || need.vector > most.vector;
            if ((node->is_barrier && is_smaller) || (has_barrier && is_larger)) {
                cutter_cut(&cutter, i, i, BREAK_BARRIER, fusion->members.items[i]);
                most = (struct core_need){0};
                has_barrier = false;
            }
            most = need_max(most, need);
            has_barrier |= node->is_barrier;
        }
        cutter_keep_rest(&cutter);
    }
    cutter_finish(&cutter);
}

/* Sets, for each stream of the scope, a bit for each type of node that it has there. */
static void note_types(const struct fusion *fusion, const struct fusion_scope *scope,
                       uint8_t *types)
{
    for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
        types[fusion_member(fusion, i)->stream] = 0;
    }
    for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
        types[fusion_member(fusion, i)->stream] |= 1U << fusion_member(fusion, i)->type;
    }
}

bool split_off_default_nodes(struct fusion *fusion)
{
    uint8_t *types = bulk_new(fusion->dump->origin.streams.count, sizeof *types);
    bool has_marked = false;
    size_t kept_scopes = 0;
    for (size_t index = 0; index < fusion->scopes.count; index++) {
        struct fusion_scope scope = fusion->scopes.items[index];
        note_types(fusion, &scope, types);
        uint32_t kept = 0;
        for (uint32_t i = scope.first; i < scope.first + scope.count; i++) {
            const struct task_node *node = fusion_member(fusion, i);
            bool has_kernel = types[node->stream] & 1U << NODE_KERNEL;
            if (has_kernel && node->type == NODE_DEFAULT) {
                fusion->reasons[fusion->members.items[i]] = REASON_DEFAULT_NODE;
                has_marked = true;
            }
            if (has_kernel || !(types[node->stream] & 1U << NODE_DEFAULT)) {
                fusion->members.items[scope.first + kept++] = fusion->members.items[i];
            }
        }
        scope.count = kept;
        fusion->scopes.items[kept_scopes] = scope;
        kept_scopes += kept > 0;
    }
    fusion->scopes.count = kept_scopes;
    bulk_free(types);
    return has_marked;
}

bool split_off_isolated_events(struct fusion *fusion)
{
    uint8_t *types = bulk_new(fusion->dump->origin.streams.count, sizeof *types);
    bool has_marked = false;
    for (size_t index = 0; index < fusion->scopes.count; index++) {
        const struct fusion_scope *scope = &fusion->scopes.items[index];
        note_types(fusion, scope, types);
        for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
            if (!(types[fusion_member(fusion, i)->stream] &
                  (1U << NODE_KERNEL | 1U << NODE_DEFAULT))) {
                fusion->reasons[fusion->members.items[i]] = REASON_ISOLATED_EVENT;
                has_marked = true;
            }
        }
    }
    bulk_free(types);
    return has_marked;
}
