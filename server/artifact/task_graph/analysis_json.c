/* analysis_json.c - the whole analysis of a SuperKernel dump, as one document for scripts. */
#include <inttypes.h>
#include <stdio.h>

#include "family.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

static void write_id(const struct task_graph *graph, uint32_t row, struct json_writer *json,
                     const char *key)
{
    json_write_integer(json, key, row == NO_INDEX ? NO_VALUE : graph->nodes.items[row].id);
}

static int order_by_id(uint32_t a, uint32_t b, const void *graph)
{
    const struct task_node *nodes = ((const struct task_graph *)graph)->nodes.items;
    return COMPARE(nodes[a].id, nodes[b].id);
}

/* With `is_kept`, by node, only those that it marks. */
static void write_ids(const struct task_graph *graph, const uint32_t *rows, size_t first,
                      size_t count, const bool *is_kept, struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    for (size_t i = first; i < first + count; i++) {
        if (!is_kept || is_kept[rows[i]]) {
            write_id(graph, rows[i], json, NULL);
        }
    }
    json_close_array(json);
}

/* A member of an object that is keyed by node id. */
static void write_under_id(const struct task_node *node, const char *value,
                           struct json_writer *json)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRId64, node->id);
    json_write_string(json, key, value);
}

static void write_event_nodes(const struct task_graph *graph, const struct task_event *event,
                              enum node_type type, struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    for (uint32_t i = event->first; i < event->first + event->count; i++) {
        if (graph->nodes.items[graph->event_nodes.items[i]].type == type) {
            write_id(graph, graph->event_nodes.items[i], json, NULL);
        }
    }
    json_close_array(json);
}

static void write_events(const struct task_graph *graph, struct json_writer *json)
{
    int64_t edges = 0;
    json_write_integer(json, "nodes", (int64_t)graph->nodes.count);
    json_open_array(json, "events");
    for (size_t i = 0; i < graph->events.count; i++) {
        const struct task_event *event = &graph->events.items[i];
        json_open_object(json, NULL);
        json_start_value(json, "key");
        buffer_format(json->out, "\"0x%" PRIx64 "\"", event->key);
        write_id(graph, event->notify, json, "notify");
        write_event_nodes(graph, event, NODE_WAIT, json, "waits");
        write_event_nodes(graph, event, NODE_RESET, json, "resets");
        json_close_object(json);
        edges += event->notify == NO_INDEX ? 0 : event->wait_count;
    }
    json_close_array(json);
    json_write_integer(json, "sync_edges", edges);
}

static void write_streams(const struct task_graph *graph, struct json_writer *json)
{
    int64_t edges = 0;
    int64_t types[NODE_TYPE_COUNT] = {0};
    json_open_array(json, "streams");
    for (size_t i = 0; i < graph->streams.count; i++) {
        json_open_object(json, NULL);
        json_write_integer(json, "stream_id", graph->streams.items[i].id);
        json_write_index(json, "nodes", graph->streams.items[i].count);
        json_close_object(json);
        edges += number_max((int64_t)graph->streams.items[i].count - 1, 0);
    }
    json_close_array(json);
    json_write_integer(json, "stream_edges", edges);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        types[graph->nodes.items[i].type]++;
    }
    json_open_object(json, "node_types");
    for (size_t type = 0; type < NODE_TYPE_COUNT; type++) {
        if (types[type] > 0) {
            json_write_integer(json, node_type_names[type], types[type]);
        }
    }
    json_close_object(json);
}

struct kernel_edge {
    int64_t from;
    int64_t to;
};

static int order_edges(const void *a, const void *b, const void *context)
{
    int order = sort_by_leading_int64(a, b, context);
    return order
               ? order
               : COMPARE(((const struct kernel_edge *)a)->to, ((const struct kernel_edge *)b)->to);
}

/* A sync edge, shortened to the kernels on either side of it. */
static void write_kernel_edges(const struct task_graph *graph, struct json_writer *json)
{
    const struct task_node *nodes = graph->nodes.items;
    int64_t *before = bulk_new(graph->nodes.count, sizeof *before);
    int64_t nearest = NO_VALUE;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        before[i] = nodes[i].position == 0 ? NO_VALUE : nearest;
        nearest = nodes[i].type == NODE_KERNEL ? nodes[i].id : before[i];
    }
    ARRAY(struct kernel_edge) edges = {0};
    nearest = NO_VALUE;
    for (uint32_t i = (uint32_t)graph->nodes.count; i-- > 0;) {
        uint32_t notify = task_graph_notify_of(graph, i);
        if (notify != NO_INDEX && before[notify] != NO_VALUE && nearest != NO_VALUE) {
            array_add(&edges, (struct kernel_edge){before[notify], nearest});
        }
        nearest = nodes[i].position == 0         ? NO_VALUE
                  : nodes[i].type == NODE_KERNEL ? nodes[i].id
                                                 : nearest;
    }
    sort_items(edges.items, edges.count, sizeof *edges.items, order_edges, NULL);
    json_open_array(json, "kernel_edges");
    for (size_t i = 0; i < edges.count; i++) {
        if (i == 0 || order_edges(&edges.items[i - 1], &edges.items[i], NULL) != 0) {
            json_open_array(json, NULL);
            json_write_integer(json, NULL, edges.items[i].from);
            json_write_integer(json, NULL, edges.items[i].to);
            json_close_array(json);
        }
    }
    json_close_array(json);
    array_free(&edges);
    bulk_free(before);
}

enum original_case {
    CASE_NAMED = 1,
    CASE_UNMARKED,
    CASE_ONLY_UNNAMED
};

static enum original_case original_case_of(const struct task_graph *graph)
{
    enum original_case found = CASE_UNMARKED;
    for (size_t i = 0; i < graph->nodes.count && found != CASE_NAMED; i++) {
        if (graph->nodes.items[i].marker == MARKER_BEGIN) {
            found = graph->nodes.items[i].scope_name ? CASE_NAMED : CASE_ONLY_UNNAMED;
        }
    }
    return found;
}

static int order_by_group(uint32_t a, uint32_t b, const void *groups)
{
    return COMPARE(((const uint32_t *)groups)[a], ((const uint32_t *)groups)[b]);
}

/* With only unnamed scopes, the optimiser lets an inner end also end the outer exclusion. */
static void write_original_scopes(const struct task_dump *dump, struct json_writer *json)
{
    const struct task_graph *graph = &dump->origin;
    enum original_case kind = original_case_of(graph);
    uint32_t *groups = bulk_new(graph->nodes.count, sizeof *groups);
    struct map groups_by_flags = {0};
    ARRAY(uint32_t) rows = {0};
    bool is_excluded = false;
    for (size_t i = 0; i < graph->by_id.count; i++) {
        uint32_t row = graph->by_id.items[i];
        const struct task_node *node = &graph->nodes.items[row];
        is_excluded = node->marker == MARKER_BEGIN || (is_excluded && node->marker != MARKER_END);
        bool is_inside = kind == CASE_NAMED
                             ? text_contains(store_text(dump->store, node->flags), "1")
                             : !is_excluded;
        if (kind == CASE_UNMARKED || (node->marker == MARKER_NONE && is_inside)) {
            groups[row] =
                map_get_or_put(&groups_by_flags, node->flags, (uint32_t)groups_by_flags.count);
            array_add(&rows, row);
        }
    }
    sort_indexes(rows.items, rows.count, order_by_group, groups);
    json_write_integer(json, "original_scope_case", kind);
    json_open_array(json, "original_scopes");
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && groups[rows.items[end]] == groups[rows.items[first]]) {
            end++;
        }
        json_open_object(json, NULL);
        json_write_text(json, "flags",
                        store_text(dump->store, graph->nodes.items[rows.items[first]].flags));
        write_ids(graph, rows.items, first, end - first, NULL, json, "nodes");
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&rows);
    map_free(&groups_by_flags);
    bulk_free(groups);
}

static void write_flags(const struct task_dump *dump, struct json_writer *json)
{
    json_open_array(json, "scope_names");
    for (size_t i = 0; i < dump->scope_names.count; i++) {
        json_write_text(json, NULL, store_text(dump->store, dump->scope_names.items[i]));
    }
    json_close_array(json);
    json_open_object(json, "node_flags");
    for (size_t i = 0; i < dump->origin.by_id.count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[dump->origin.by_id.items[i]];
        write_under_id(node, store_string(dump->store, node->flags), json);
    }
    json_close_object(json);
}

static void write_reasons(const struct task_graph *graph, const uint8_t *reasons,
                          struct json_writer *json, const char *key)
{
    json_open_object(json, key);
    for (size_t i = 0; i < graph->by_id.count; i++) {
        uint32_t row = graph->by_id.items[i];
        if (reasons[row] != REASON_NONE) {
            write_under_id(&graph->nodes.items[row], fusion_reason_names[reasons[row]], json);
        }
    }
    json_close_object(json);
}

static void write_logged(const struct task_dump *dump, uint32_t id, struct json_writer *json,
                         const char *key)
{
    json_write_string(json, key, id ? store_string(dump->store, id) : NULL);
}

static void write_recorded_names(const struct task_dump *dump, const struct recorded_scope *scope,
                                 struct json_writer *json)
{
    json_write_integer(json, "scope_id", scope->id);
    json_write_integer(json, "trigger", scope->trigger);
    write_logged(dump, scope->profile_name, json, "profile_name");
}

static void write_scope(const struct task_study *study, const struct fusion_scope *scope,
                        uint32_t recorded, struct json_writer *json)
{
    const struct fusion *fusion = &study->computed;
    const struct task_graph *graph = &study->dump.origin;
    uint32_t first = fusion->members.items[scope->first];
    struct buffer names = {0};
    task_study_add_scope_names(study, first, &names);
    json_open_object(json, NULL);
    json_write_text(json, "flags", store_text(study->dump.store, graph->nodes.items[first].flags));
    json_write_text(json, "names", buffer_text(&names));
    buffer_free(&names);
    write_ids(graph, fusion->members.items, scope->first, scope->count, NULL, json, "nodes");
    json_write_string(json, "break_reason", break_reason_names[scope->break_reason]);
    if (scope->trigger_count > 1) {
        sort_indexes(&fusion->triggers.items[scope->first_trigger], scope->trigger_count,
                     order_by_id, graph);
    }
    write_ids(graph, fusion->triggers.items, scope->first_trigger, scope->trigger_count, NULL, json,
              "trigger_candidates");
    json_write_string(json, "status", scope_status_names[scope->status]);
    write_ids(graph, fusion->members.items, scope->first, scope->count, fusion->is_fused, json,
              "fused_nodes");
    write_id(graph, scope->launch, json, "launch_node");
    if (recorded == NO_INDEX) {
        json_write_null(json, "recorded");
    } else {
        json_open_object(json, "recorded");
        write_recorded_names(&study->dump, &study->dump.recorded_scopes.items[recorded], json);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_splitting(const struct task_study *study, struct json_writer *json)
{
    const struct fusion *fusion = &study->computed;
    json_write_index(json, "rounds", fusion->rounds);
    json_open_array(json, "deadlock_cuts");
    for (size_t i = 0; i < fusion->cuts.count; i++) {
        json_open_object(json, NULL);
        write_id(&study->dump.origin, fusion->cuts.items[i].node, json, "node");
        write_id(&study->dump.origin, fusion->cuts.items[i].wait, json, "cut_wait");
        json_write_string(json, "detail", deadlock_detail_names[fusion->cuts.items[i].detail]);
        json_close_object(json);
    }
    json_close_array(json);
    uint32_t *recorded = fusion_match_recorded(fusion);
    json_open_array(json, "scopes");
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        write_scope(study, &fusion->scopes.items[i], recorded[i], json);
    }
    json_close_array(json);
    bulk_free(recorded);
}

static void write_statistics(const struct fusion *fusion, struct json_writer *json)
{
    struct fusion_counts counts = fusion_count(fusion);
    json_open_object(json, "stats");
    json_write_integer(json, "fusible", counts.by_reason[REASON_NONE]);
    json_write_integer(json, "unfusible", counts.unfusible);
    json_open_object(json, "reasons");
    for (size_t reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        if (counts.by_reason[reason] > 0) {
            json_write_integer(json, fusion_reason_names[reason], counts.by_reason[reason]);
        }
    }
    json_close_object(json);
    json_write_integer(json, "kernels", counts.kernels);
    json_write_integer(json, "fused_kernels", counts.fused_kernels);
    json_write_integer(json, "super_kernels", counts.super_kernels);
    json_close_object(json);
}

static void write_recorded(const struct task_dump *dump, struct json_writer *json)
{
    json_open_object(json, "recorded");
    json_open_object(json, "reasons");
    for (size_t i = 0; i < dump->recorded_reasons.count; i++) {
        const struct recorded_reason *reason = &dump->recorded_reasons.items[i];
        json_write_integer(json, store_string(dump->store, reason->name), reason->count);
    }
    json_close_object(json);
    json_open_object(json, "kernel_reasons");
    for (size_t i = 0; i < dump->origin.by_id.count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[dump->origin.by_id.items[i]];
        if (node->logged_reason) {
            write_under_id(node, store_string(dump->store, node->logged_reason), json);
        }
    }
    json_close_object(json);
    json_close_object(json);
}

/* Only where they are not simply the computed ones again. */
static void write_recorded_scopes(const struct task_study *study, struct json_writer *json)
{
    const struct task_dump *dump = &study->dump;
    size_t differences = 0;
    bulk_free(fusion_differences(&study->computed, &differences));
    json_open_array(json, "differing_recorded_scopes");
    for (size_t i = 0; differences > 0 && i < dump->recorded_scopes.count; i++) {
        const struct recorded_scope *scope = &dump->recorded_scopes.items[i];
        json_open_object(json, NULL);
        write_recorded_names(dump, scope, json);
        write_ids(&dump->origin, dump->recorded_members.items, scope->first, scope->count, NULL,
                  json, "nodes");
        write_logged(dump, scope->break_reason, json, "break_reason");
        write_logged(dump, scope->status, json, "status");
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_unfused(const struct task_study *study, struct json_writer *json)
{
    size_t count;
    uint32_t *rows = task_study_unfused(study, &count);
    bool is_used[REASON_COUNT] = {0};
    json_open_array(json, "unfused_kernels");
    for (size_t i = 0; i < count; i++) {
        const struct task_node *node = &study->dump.origin.nodes.items[rows[i]];
        const struct task_measure *measure = task_study_own_measure(study, rows[i]);
        enum fusion_reason reason = fusion_why_unfused(study->shown, rows[i]);
        is_used[reason] = true;
        json_open_object(json, NULL);
        json_write_integer(json, "node", node->id);
        json_write_text(json, "name", store_text(study->dump.store, node->name));
        json_write_string(json, "reason", fusion_reason_names[reason]);
        json_write_integer(json, "total_ns", measure ? measure->total_ns : NO_VALUE);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_object(json, "advice");
    for (size_t reason = 0; reason < REASON_COUNT; reason++) {
        if (is_used[reason]) {
            json_open_object(json, fusion_reason_names[reason]);
            json_write_string(json, "explanation", fusion_explanations[0][reason]);
            json_write_string(json, "remedy", fusion_remedies[0][reason]);
            json_close_object(json);
        }
    }
    json_close_object(json);
    bulk_free(rows);
}

void write_super_kernel_analysis(const struct task_study *study, struct json_writer *json)
{
    const struct task_dump *dump = &study->dump;
    const struct fusion *fusion = &study->computed;
    write_logged(dump, dump->facts.model_name, json, "model_id");
    json_open_object(json, "device_cores");
    json_write_integer(json, "cube", fusion->options.cores.cube);
    json_write_integer(json, "vector", fusion->options.cores.vector);
    json_close_object(json);
    write_streams(&dump->origin, json);
    write_events(&dump->origin, json);
    write_kernel_edges(&dump->origin, json);
    write_flags(dump, json);
    write_original_scopes(dump, json);
    write_reasons(&dump->origin, fusion->first_reasons, json, "unfusible_before_split");
    write_splitting(study, json);
    write_reasons(&dump->origin, fusion->reasons, json, "unfusible");
    write_statistics(fusion, json);
    write_unfused(study, json);
    write_recorded(dump, json);
    write_recorded_scopes(study, json);
    if (dump->facts.has_updated) {
        json_open_object(json, "updated");
        write_events(&dump->updated, json);
        json_close_object(json);
    } else {
        json_write_null(json, "updated");
    }
}
