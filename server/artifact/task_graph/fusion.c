/* fusion.c - decides what can be fused, runs the rounds of splitting, and compares with the logs.
 */
#include "npuscope/model/chip.h"
#include "splitting.h"

enum {
    MAX_ROUNDS = 10,
    BYPASS_PAIRED_VALUES = 1,
    BYPASS_UNPAIRED_VALUES = 2,
    MAX_STEPS = 400 * 1000 * 1000
};

const char *const fusion_reason_names[REASON_COUNT] = {
    [REASON_UNSUPPORTED] = "OP_UNSUPPORT",
    [REASON_SIMT] = "SIMT_OP_UNSUPPORT",
    [REASON_DYNAMIC] = "DYNAMIC_TASK_UNSUPPORT",
    [REASON_EXTERNAL] = "EXTERNAL_DEPEND",
    [REASON_RESET] = "RESET_TYPE_NODE",
    [REASON_VALUE_SYNC] = "VALUE_SYNC",
    [REASON_DEFAULT_NODE] = "DEFAULT_NODE",
    [REASON_IN_UNNAMED_SCOPE] = "IN_UNFUSIBLE_SCOPE",
    [REASON_NOT_IN_SCOPE] = "NOT_IN_SCOPE",
    [REASON_TOO_MANY_SCOPES] = "EXCEED_SCOPE_MAX",
    [REASON_ISOLATED_EVENT] = "ISOLATED_EVENT",
    [REASON_NO_TARGET] = "SCOPE_FUSE_PART [NO_TARGET_NODE]",
    [REASON_NO_RESOURCES] = "SCOPE_FUSE_PART [RESOURCE_INSUFFICIENT]",
    [REASON_OTHER] = "OTHER",
    [REASON_UNREACHED] = "NOT_REACHED",
};

const char *const break_reason_names[BREAK_COUNT] = {"NONE", "UNFUSIBLE_NODE", "SYNCALL_OP_DROP",
                                                     "DEADLOCK_DETECTED"};
const char *const scope_status_names[STATUS_COUNT] = {"SUCCESS", "NO_TARGET_NODE",
                                                      "RESOURCE_INSUFFICIENT"};
const char *const deadlock_detail_names[DEADLOCK_NONE] = {
    NULL,
    "NOTIFY_NOT_IN_GRAPH",
    "FIRST_WAIT",
    "NOTIFY_AFTER_SK_RANGE",
    "NOTIFY_INSUFFICIENT_CORES",
    "KERNEL_INSUFFICIENT_CORES",
};

struct fusion_options fusion_options_of(const struct task_dump *dump)
{
    const struct task_facts *facts = &dump->facts;
    struct core_need usual = {soc_usual()->cube_cores, soc_usual()->vector_cores};
    return (struct fusion_options){facts->cores.cube || facts->cores.vector ? facts->cores : usual,
                                   facts->value_bypass, facts->task_bypass};
}

static enum fusion_reason reason_by_kind(const struct task_node *node)
{
    if (node->type == NODE_KERNEL) {
        return node->is_simt               ? REASON_SIMT
               : node->is_unresolved       ? REASON_UNSUPPORTED
               : node->is_logged_unfusible ? REASON_DYNAMIC
                                           : REASON_NONE;
    }
    return node->type == NODE_DEFAULT ? REASON_DEFAULT_NODE
           : node->is_value           ? REASON_VALUE_SYNC
           : node->type == NODE_RESET ? REASON_RESET
           : node->is_external        ? REASON_EXTERNAL
                                      : REASON_NONE;
}

static enum fusion_reason first_reason(const struct fusion *fusion, const struct task_node *node)
{
    static const enum fusion_reason by_placement[] = {
        [PLACED_IN_UNNAMED] = REASON_IN_UNNAMED_SCOPE,
        [PLACED_PAST_LAST_NAME] = REASON_TOO_MANY_SCOPES,
        [PLACED_OUTSIDE] = REASON_NOT_IN_SCOPE,
    };
    if (node->is_value && node->event != NO_INDEX) {
        const struct task_event *event = &fusion->dump->origin.events.items[node->event];
        int bypass = event->notify_count ? BYPASS_PAIRED_VALUES : BYPASS_UNPAIRED_VALUES;
        if (event->wait_count == 0 ||
            (node->type != NODE_RESET && (fusion->options.value_bypass & bypass))) {
            return REASON_NONE;
        }
    }
    return node->marker != MARKER_NONE        ? REASON_NONE
           : node->placement != PLACED_FREELY ? by_placement[node->placement]
                                              : reason_by_kind(node);
}

static struct fusion fusion_new(const struct task_dump *dump, struct fusion_options options)
{
    size_t count = dump->origin.nodes.count;
    struct fusion fusion = {
        dump,
        options,
        .first_reasons = bulk_new(count, sizeof *fusion.first_reasons),
        .reasons = bulk_new(count, sizeof *fusion.reasons),
        .scope_of = bulk_new(count, sizeof *fusion.scope_of),
        .is_fused = bulk_new(count, sizeof *fusion.is_fused),
        .steps_left = MAX_STEPS,
    };
    for (size_t i = 0; i < count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[i];
        bool is_bypassed = options.task_bypass == 1 && node->type == NODE_DEFAULT;
        fusion.first_reasons[i] = first_reason(&fusion, node);
        fusion.reasons[i] = is_bypassed ? REASON_NONE : fusion.first_reasons[i];
        fusion.scope_of[i] = NO_INDEX;
    }
    return fusion;
}

/* False if a step made nodes unfusible, so that another round is needed. */
static bool run_round(struct fusion *fusion)
{
    fusion->rounds++;
    split_by_sweep(fusion);
    split_at_barriers(fusion);
    split_at_deadlocks(fusion);
    if (fusion->options.task_bypass == 1) {
        if (split_off_default_nodes(fusion)) {
            return false;
        }
        split_at_deadlocks(fusion);
    }
    return !split_off_isolated_events(fusion);
}

struct fusion fusion_compute(const struct task_dump *dump, struct fusion_options options)
{
    struct fusion fusion = fusion_new(dump, options);
    if (dump->facts.rejection) {
        fusion.failure = store_string(dump->store, dump->facts.rejection);
    }
    bool is_settled = false;
    while (!fusion.failure && !is_settled && fusion.rounds < MAX_ROUNDS) {
        is_settled = run_round(&fusion);
    }
    if (is_settled && !fusion.failure) {
        decide_outcomes(&fusion);
    }
    if (!is_settled || fusion.failure) {
        fusion.scopes.count = 0;
        for (size_t i = 0; i < dump->origin.nodes.count; i++) {
            fusion.scope_of[i] = NO_INDEX;
            fusion.is_fused[i] = false;
        }
    }
    return fusion;
}

/* The index of a logged name, which may have a detail after it; `count` if it is none of them. */
static uint8_t index_of_name(struct text logged, const char *const *names, uint8_t count)
{
    uint8_t index = 0;
    while (index < count && !(names[index] && text_starts_with(logged, names[index]))) {
        index++;
    }
    return index;
}

static enum fusion_reason logged_reason_of(const struct task_dump *dump,
                                           const struct task_node *node)
{
    return node->logged_reason ? index_of_name(store_text(dump->store, node->logged_reason),
                                               fusion_reason_names, REASON_OTHER)
                               : REASON_NONE;
}

/* Only a scope that succeeds has its status logged. That of another shows in its kernels' reason.
 */
static enum scope_status recorded_status_of(const struct task_dump *dump,
                                            const struct recorded_scope *scope)
{
    if (text_is(store_text(dump->store, scope->status), scope_status_names[STATUS_SUCCESS])) {
        return STATUS_SUCCESS;
    }
    for (uint32_t i = scope->first; i < scope->first + scope->count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[dump->recorded_members.items[i]];
        if (logged_reason_of(dump, node) == REASON_NO_RESOURCES) {
            return STATUS_NO_RESOURCES;
        }
    }
    return STATUS_NO_TARGET;
}

static void add_recorded_scope(struct fusion *fusion, const struct recorded_scope *recorded,
                               int64_t *balances)
{
    const struct task_dump *dump = fusion->dump;
    uint32_t index = (uint32_t)fusion->scopes.count;
    uint32_t trigger = task_graph_find(&dump->origin, recorded->trigger);

    uint8_t reason = index_of_name(store_text(dump->store, recorded->break_reason),
                                   break_reason_names, BREAK_COUNT);
    array_add(&fusion->scopes,
              (struct fusion_scope){recorded->first, recorded->count,
                                    (uint32_t)fusion->triggers.count, trigger != NO_INDEX, NO_INDEX,
                                    reason == BREAK_COUNT ? BREAK_NONE : reason,
                                    recorded_status_of(dump, recorded)});
    array_add(&fusion->triggers, trigger);
    for (uint32_t i = recorded->first; i < recorded->first + recorded->count; i++) {
        fusion->scope_of[fusion->members.items[i]] = index;
    }
    if (array_last(&fusion->scopes)->status == STATUS_SUCCESS) {
        mark_fused_nodes(fusion, index, balances);
    }
}

struct fusion fusion_as_recorded(const struct task_dump *dump, struct fusion_options options)
{
    struct fusion fusion = fusion_new(dump, options);
    int64_t *balances = bulk_new(dump->origin.events.count, sizeof *balances);
    for (size_t i = 0; i < dump->recorded_members.count; i++) {
        array_add(&fusion.members, dump->recorded_members.items[i]);
    }
    for (size_t i = 0; i < dump->recorded_scopes.count; i++) {
        if (dump->recorded_scopes.items[i].count > 0) {
            add_recorded_scope(&fusion, &dump->recorded_scopes.items[i], balances);
        }
    }
    for (size_t i = 0; i < dump->origin.nodes.count; i++) {
        if (task_node_is_work(&dump->origin.nodes.items[i])) {
            fusion.reasons[i] = logged_reason_of(dump, &dump->origin.nodes.items[i]);
        }
    }
    bulk_free(balances);
    return fusion;
}

void fusion_free(struct fusion *fusion)
{
    array_free(&fusion->scopes);
    array_free(&fusion->members);
    array_free(&fusion->triggers);
    array_free(&fusion->cuts);
    bulk_free(fusion->first_reasons);
    bulk_free(fusion->reasons);
    bulk_free(fusion->scope_of);
    bulk_free(fusion->is_fused);
}

enum fusion_reason fusion_why_unfused(const struct fusion *fusion, uint32_t node)
{
    if (fusion->is_fused[node] || !task_node_is_work(&fusion->dump->origin.nodes.items[node])) {
        return REASON_NONE;
    }
    return fusion->reasons[node] == REASON_NONE ? REASON_UNREACHED : fusion->reasons[node];
}

struct fusion_counts fusion_count(const struct fusion *fusion)
{
    struct fusion_counts counts = {0};
    for (size_t i = 0; i < fusion->dump->origin.nodes.count; i++) {
        bool is_work = task_node_is_work(&fusion->dump->origin.nodes.items[i]);
        counts.by_reason[fusion->reasons[i]]++;
        counts.unfusible += fusion->reasons[i] != REASON_NONE;
        counts.kernels += is_work;
        counts.fused_kernels += is_work && fusion->is_fused[i];
    }
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        counts.super_kernels += fusion->scopes.items[i].status == STATUS_SUCCESS;
    }
    return counts;
}

/* The computed scope with just the members of a recorded one, or NO_INDEX. */
static uint32_t scope_like(const struct fusion *fusion, const struct recorded_scope *recorded)
{
    const uint32_t *members = fusion->dump->recorded_members.items;
    uint32_t scope = recorded->count ? fusion->scope_of[members[recorded->first]] : NO_INDEX;
    for (uint32_t i = 0; scope != NO_INDEX && i < recorded->count; i++) {
        scope = fusion->scope_of[members[recorded->first + i]] == scope ? scope : NO_INDEX;
    }
    return scope != NO_INDEX && fusion->scopes.items[scope].count == recorded->count ? scope
                                                                                     : NO_INDEX;
}

uint32_t *fusion_match_recorded(const struct fusion *fusion)
{
    uint32_t *matches = bulk_new(fusion->scopes.count, sizeof *matches);
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        matches[i] = NO_INDEX;
    }
    for (uint32_t i = 0; i < fusion->dump->recorded_scopes.count; i++) {
        uint32_t scope = scope_like(fusion, &fusion->dump->recorded_scopes.items[i]);
        if (scope != NO_INDEX) {
            matches[scope] = i;
        }
    }
    return matches;
}

typedef ARRAY(struct fusion_difference) difference_list;

static void compare_names(difference_list *list, const char *kind, uint32_t node,
                          const char *computed, const char *recorded)
{
    if (*recorded && strcmp(computed, recorded) != 0) {
        array_add(list, (struct fusion_difference){kind, node, computed, recorded});
    }
}

static void compare_scopes(const struct fusion *fusion, difference_list *list)
{
    const struct task_dump *dump = fusion->dump;
    for (size_t i = 0; i < dump->recorded_scopes.count; i++) {
        const struct recorded_scope *recorded = &dump->recorded_scopes.items[i];
        uint32_t index = scope_like(fusion, recorded);
        uint32_t node = recorded->count ? dump->recorded_members.items[recorded->first] : NO_INDEX;
        if (index != NO_INDEX) {
            const struct fusion_scope *scope = &fusion->scopes.items[index];
            compare_names(list, "status", node, scope_status_names[scope->status],
                          dump->facts.has_recorded_kernels
                              ? scope_status_names[recorded_status_of(dump, recorded)]
                              : "");
            compare_names(list, "break_reason", node, break_reason_names[scope->break_reason],
                          store_string(dump->store, recorded->break_reason));
        } else if (node != NO_INDEX) {
            array_add(list, (struct fusion_difference){"members", node});
        }
    }
    /* A computed scope that overlaps no recorded one has not been reported yet. */
    bool *is_recorded = bulk_new(fusion->scopes.count, sizeof *is_recorded);
    for (size_t i = 0; i < dump->recorded_members.count; i++) {
        uint32_t scope = fusion->scope_of[dump->recorded_members.items[i]];
        if (scope != NO_INDEX) {
            is_recorded[scope] = true;
        }
    }
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        if (!is_recorded[i]) {
            uint32_t node = fusion->members.items[fusion->scopes.items[i].first];
            array_add(list, (struct fusion_difference){"members", node});
        }
    }
    bulk_free(is_recorded);
}

struct fusion_difference *fusion_differences(const struct fusion *fusion, size_t *count)
{
    const struct task_dump *dump = fusion->dump;
    difference_list list = {0};
    if (dump->facts.has_recorded_scopes) {
        compare_scopes(fusion, &list);
    }
    for (uint32_t i = 0; dump->facts.has_recorded_kernels && i < dump->origin.nodes.count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[i];
        enum fusion_reason logged = logged_reason_of(dump, node);
        /* The graph cannot show that a kernel is also dynamic, nor what only the log knows. */
        bool is_hidden = (logged == REASON_DYNAMIC || logged == REASON_OTHER) && fusion->reasons[i];
        if (task_node_is_work(node) && logged != fusion->reasons[i] && !is_hidden) {
            array_add(&list, (struct fusion_difference){
                                 "reason", i, fusion_reason_names[fusion->reasons[i]],
                                 logged ? store_string(dump->store, node->logged_reason) : NULL});
        }
    }
    *count = list.count;
    return list.items;
}
