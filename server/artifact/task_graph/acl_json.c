/* acl_json.c - the analysis of an ACL graph dump. A task is written as [stream id, task id]. */
#include <inttypes.h>
#include <stdio.h>

#include "family.h"

static void write_task(const struct task_graph *graph, uint32_t row, struct json_writer *json,
                       const char *key)
{
    json_open_array(json, key);
    json_write_integer(json, NULL, graph->streams.items[graph->nodes.items[row].stream].id);
    json_write_integer(json, NULL, graph->nodes.items[row].id);
    json_close_array(json);
}

static const char *stream_key(const struct task_stream *stream, char key[24])
{
    snprintf(key, 24, "%" PRId64, stream->id);
    return key;
}

static void write_counts(const struct task_dump *dump, struct json_writer *json)
{
    const struct task_graph *graph = &dump->origin;
    char key[24];
    json_write_integer(json, "tasks", (int64_t)graph->nodes.count);
    json_write_integer(json, "stream_edges", (int64_t)(graph->nodes.count - graph->streams.count));
    json_open_object(json, "streams");
    for (size_t i = 0; i < graph->streams.count; i++) {
        json_write_index(json, stream_key(&graph->streams.items[i], key),
                         graph->streams.items[i].count);
    }
    json_close_object(json);

    size_t strings = store_string_count(dump->store);
    uint32_t *kinds = bulk_new(strings, sizeof *kinds);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        kinds[graph->nodes.items[i].kind]++;
    }
    json_open_object(json, "kinds");
    for (uint32_t kind = 0; kind < strings; kind++) {
        if (kinds[kind] > 0) {
            json_write_index(json, store_string(dump->store, kind), kinds[kind]);
        }
    }
    json_close_object(json);
    bulk_free(kinds);
}

static void write_pairs(const struct task_graph *graph, struct json_writer *json)
{
    json_open_array(json, "pairs");
    for (uint32_t row = 0; row < graph->nodes.count; row++) {
        uint32_t record = task_graph_notify_of(graph, row);
        if (record != NO_INDEX) {
            json_open_object(json, NULL);
            json_write_hash(json, "key", graph->nodes.items[row].key);
            write_task(graph, record, json, "record");
            write_task(graph, row, json, "wait");
            json_close_object(json);
        }
    }
    json_close_array(json);
    json_open_array(json, "ambiguous_keys");
    for (size_t i = 0; i < graph->events.count; i++) {
        if (graph->events.items[i].notify_count > 1) {
            json_write_hash(json, NULL, graph->events.items[i].key);
        }
    }
    json_close_array(json);
}

static void write_unpaired(const struct task_graph *graph, enum node_type type,
                           struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    for (uint32_t row = 0; row < graph->nodes.count; row++) {
        const struct task_node *node = &graph->nodes.items[row];
        const struct task_event *event =
            node->type == type ? &graph->events.items[node->event] : NULL;
        if (event && (type == NODE_WAIT ? event->notify_count : event->wait_count) == 0) {
            write_task(graph, row, json, NULL);
        }
    }
    json_close_array(json);
}

static void write_layout(const struct task_graph *graph, struct json_writer *json)
{
    struct task_layout layout = task_layout_new(graph, 0);
    json_open_array(json, "blocked_waits");
    for (size_t i = 0; i < graph->streams.count; i++) {
        if (layout.blocked[i] != NO_INDEX) {
            write_task(graph, layout.blocked[i], json, NULL);
        }
    }
    json_close_array(json);
    if (layout.is_blocked) {
        json_write_null(json, "layout_end");
    } else {
        json_open_object(json, "layout_end");
        for (size_t i = 0; i < graph->streams.count; i++) {
            const struct task_stream *stream = &graph->streams.items[i];
            char key[24];
            json_write_real(json, stream_key(stream, key),
                            layout.ends[stream->first + stream->count - 1]);
        }
        json_close_object(json);
    }
    task_layout_free(&layout);
}

void write_acl_analysis(const struct task_study *study, struct json_writer *json)
{
    const struct task_graph *graph = &study->dump.origin;
    write_counts(&study->dump, json);
    write_pairs(graph, json);
    write_unpaired(graph, NODE_WAIT, json, "waits_without_record");
    write_unpaired(graph, NODE_NOTIFY, json, "records_without_wait");
    write_layout(graph, json);
}
