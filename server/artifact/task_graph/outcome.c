/* outcome.c - whether a scope can become one launch. The optimiser adds no tasks: it reuses those
 * of the scope to launch the super kernel and to keep the scope's other streams in step with it. */
#include "splitting.h"

/* What a scope has on one stream. */
struct share {
    int64_t members;
    uint32_t stream;
    uint32_t first_kernels[2]; /* Rows, or NO_INDEX. */
    uint32_t first;
    bool is_preceded;
    bool is_followed;
};

typedef ARRAY(struct share) share_list;

/* `places` holds, by stream, where its share may be. */
static void find_shares(const struct fusion *fusion, const struct fusion_scope *scope,
                        uint32_t *places, share_list *shares)
{
    shares->count = 0;
    array_reserve(shares, fusion->dump->origin.streams.count + 1);
    for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
        uint32_t row = fusion->members.items[i];
        const struct task_node *node = fusion_member(fusion, i);
        uint32_t *place = &places[node->stream];
        if (*place >= shares->count || shares->items[*place].stream != node->stream) {
            *place = (uint32_t)shares->count;
            array_add(shares, (struct share){
                                  0, node->stream, {NO_INDEX, NO_INDEX}, row, node->position > 0});
        }
        struct share *share = &shares->items[*place];
        share->members++;
        share->is_followed =
            node->position + 1 < fusion->dump->origin.streams.items[node->stream].count;
        if (node->type == NODE_KERNEL && share->first_kernels[1] == NO_INDEX) {
            share->first_kernels[share->first_kernels[0] != NO_INDEX] = row;
        }
    }
}

static bool can_enter(const struct share *share)
{
    return share->members >= share->is_preceded + 2 * share->is_followed;
}

static bool can_side(const struct share *share)
{
    return share->members >= 2 * share->is_preceded + 2 * share->is_followed;
}

/* The first task is needed to wait for another stream's earlier work, if there is any. */
static uint32_t host_of(const struct share *share, size_t preceded)
{
    bool is_first_taken = preceded > share->is_preceded;
    return share->first_kernels[is_first_taken && share->first_kernels[0] == share->first];
}

static enum scope_status find_launch(const share_list *shares, uint32_t *launch)
{
    size_t preceded = 0;
    size_t only_entering = 0;
    size_t incapable = 0;
    for (size_t i = 0; i < shares->count; i++) {
        preceded += shares->items[i].is_preceded;
        only_entering += can_enter(&shares->items[i]) && !can_side(&shares->items[i]);
        incapable += !can_enter(&shares->items[i]);
    }
    for (size_t i = 0; i < shares->count; i++) {
        if (host_of(&shares->items[i], preceded) == NO_INDEX && !can_enter(&shares->items[i])) {
            return STATUS_NO_RESOURCES;
        }
    }
    /* Of the other streams, one has to be able to enter and the rest to stand by. */
    for (size_t i = 0; i < shares->count; i++) {
        const struct share *share = &shares->items[i];
        if (host_of(share, preceded) != NO_INDEX && incapable == !can_enter(share) &&
            only_entering - (can_enter(share) && !can_side(share)) <= 1) {
            *launch = host_of(share, preceded);
            return STATUS_SUCCESS;
        }
    }
    return STATUS_NO_TARGET;
}

/* A notify whose waits are all in the scope, and those waits, are needed no more. */
static bool is_fused(const struct task_graph *graph, const struct task_node *node, int64_t balance)
{
    if (node->type == NODE_WAIT) {
        return balance < 0;
    }
    return balance != 0 || (node->is_value && graph->events.items[node->event].wait_count == 0);
}

void mark_fused_nodes(struct fusion *fusion, uint32_t index, int64_t *balances)
{
    const struct task_graph *graph = &fusion->dump->origin;
    const struct fusion_scope *scope = &fusion->scopes.items[index];
    uint32_t end = scope->first + scope->count;
    for (uint32_t i = scope->first; i < end; i++) {
        const struct task_node *node = fusion_member(fusion, i);
        if (node->type == NODE_NOTIFY || node->type == NODE_WAIT) {
            balances[node->event] +=
                node->type == NODE_WAIT ? -1 : (int64_t)graph->events.items[node->event].wait_count;
        }
    }
    for (uint32_t i = scope->first; i < end; i++) {
        const struct task_node *node = fusion_member(fusion, i);
        fusion->is_fused[fusion->members.items[i]] =
            node->event == NO_INDEX ? node->marker == MARKER_NONE
                                    : is_fused(graph, node, balances[node->event]);
    }
    for (uint32_t i = scope->first; i < end; i++) {
        if (fusion_member(fusion, i)->event != NO_INDEX) {
            balances[fusion_member(fusion, i)->event] = 0;
        }
    }
}

static bool has_work(const struct fusion *fusion, const struct fusion_scope *scope)
{
    for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
        if (task_node_is_work(fusion_member(fusion, i))) {
            return true;
        }
    }
    return false;
}

/* An event that a super kernel uses becomes a memory word, which takes all three of its tasks. */
static bool lacks_a_task(const struct task_graph *graph, const struct task_node *node)
{
    if (node->event == NO_INDEX || node->is_value) {
        return false;
    }
    const struct task_event *event = &graph->events.items[node->event];
    return event->notify_count == 0 || event->wait_count == 0 || event->reset_count == 0;
}

void decide_outcomes(struct fusion *fusion)
{
    const struct task_graph *graph = &fusion->dump->origin;
    uint32_t *places = bulk_new(graph->streams.count, sizeof *places);
    int64_t *balances = bulk_new(graph->events.count, sizeof *balances);
    share_list shares = {0};
    for (uint32_t index = 0; index < fusion->scopes.count; index++) {
        struct fusion_scope *scope = &fusion->scopes.items[index];
        find_shares(fusion, scope, places, &shares);
        scope->status =
            has_work(fusion, scope) ? find_launch(&shares, &scope->launch) : STATUS_NO_TARGET;
        if (scope->status == STATUS_SUCCESS) {
            mark_fused_nodes(fusion, index, balances);
        }
        for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
            uint32_t row = fusion->members.items[i];
            fusion->scope_of[row] = index;
            if (scope->status != STATUS_SUCCESS) {
                fusion->reasons[row] =
                    scope->status == STATUS_NO_TARGET ? REASON_NO_TARGET : REASON_NO_RESOURCES;
            } else if (fusion->is_fused[row] && lacks_a_task(graph, fusion_member(fusion, i))) {
                fusion->failure = "UNRECOVERABLE_FAIL";
            }
        }
    }
    array_free(&shares);
    bulk_free(balances);
    bulk_free(places);
}
