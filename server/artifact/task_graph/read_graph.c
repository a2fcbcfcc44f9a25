/* read_graph.c - the optimiser's graph files. A node takes about 2 KB of JSON, nearly all of it
 * unused, so each byte is scanned once and no tree is built. */
#include <inttypes.h>

#include "cursor.h"
#include "graph.h"
#include "npuscope/base/json_tree.h"

struct reader {
    struct task_dump *dump;
    struct task_graph *graph;
    struct cursor cursor;
    struct error *error;
    bool has_failed; /* For a reason that `error` gives, and the cursor does not know. */
    int64_t stated_nodes;

    /* Of the node in hand. */
    struct task_node node;
    int64_t stream_index;
    int64_t stream_id;
    int64_t blocks;
    bool has_key;
};

/* Both skip a value of another kind. Readers nest only as deeply as the layout that they know. */
static void read_object(struct reader *reader,
                        void (*read_member)(struct reader *, struct text key))
{
    bool is_object = cursor_enter(&reader->cursor, '{');
    for (struct text key;
         is_object && !reader->has_failed && cursor_member(&reader->cursor, &key);) {
        read_member(reader, key);
    }
}

static void read_array(struct reader *reader, void (*read_item)(struct reader *))
{
    bool is_list = cursor_enter(&reader->cursor, '[');
    while (is_list && !reader->has_failed && cursor_item(&reader->cursor)) {
        read_item(reader);
    }
}

static bool is_set(struct json_token token)
{
    return token.kind == JSON_KIND_TRUE ||
           (token.kind == JSON_KIND_NUMBER && token_integer(token, 1) != 0);
}

static uint32_t string_of(struct reader *reader, struct json_token token)
{
    return cursor_intern(&reader->cursor, reader->dump->store, token);
}

static void read_parameter(struct reader *reader, struct text key)
{
    struct task_node *node = &reader->node;
    struct json_token value = cursor_value(&reader->cursor);
    if (text_is(key, "funcName")) {
        node->name = string_of(reader, value);
    } else if (text_is(key, "kernelType")) {
        node->kind = string_of(reader, value);
    } else if (text_is(key, "numBlocks")) {
        reader->blocks = token_integer(value, 0);
    } else if (text_is(key, "resolvedNum")) {
        node->is_unresolved = token_integer(value, NO_VALUE) == 0;
    } else if (text_is(key, "isSimtOp")) {
        node->is_simt = is_set(value);
    } else if (text_is(key, "eventId") || text_is(key, "devAddr")) {
        reader->has_key = parse_hexadecimal(value.text, &node->key);
    } else if (text_is(key, "value")) {
        reader->has_key &= parse_hexadecimal(value.text, &node->value);
    } else if (text_is(key, "flag")) {
        node->flag = token_index(value);
    } else if (text_is(key, "eventFlag")) {
        node->is_external |= (token_integer(value, 0) & EXTERNAL_EVENT_FLAG) != 0;
    } else if (text_is(key, "eventTaskFlag")) {
        node->is_external |= is_set(value);
    } else if (text_is(key, "scopeId")) {
        node->super_kernel = token_index(value);
    }
}

static void read_task_member(struct reader *reader, struct text key)
{
    if (text_ends_with(key, "Params")) {
        read_object(reader, read_parameter);
        return;
    }
    struct json_token value = cursor_value(&reader->cursor);
    if (text_is(key, "streamId")) {
        reader->stream_id = token_integer(value, NO_VALUE);
    } else if (text_is(key, "taskType")) {
        reader->node.is_value = text_starts_with(value.text, "VALUE_");
    }
}

static void read_task(struct reader *reader)
{
    read_object(reader, read_task_member);
}

static void take_node_value(struct reader *reader, struct text key, struct json_token value)
{
    struct task_node *node = &reader->node;
    if (text_is(key, "nodeId")) {
        node->id = token_integer(value, NO_VALUE);
    } else if (text_is(key, "streamIdxInGraph")) {
        reader->stream_index = token_integer(value, NO_VALUE);
    } else if (text_is(key, "nodeIdxInStream")) {
        node->position = token_index(value);
    } else if (text_is(key, "nodeType")) {
        node->type = node_type_of_name(value.text);
    } else if (text_is(key, "scopeName")) {
        node->scope_name = string_of(reader, value);
    } else if (text_starts_with(key, "isScope") && is_set(value)) {
        node->marker = text_is(key, "isScopeBegin") ? MARKER_BEGIN
                       : text_is(key, "isScopeEnd") ? MARKER_END
                       : node->marker               ? node->marker
                                                    : MARKER_PLACEHOLDER;
    }
}

static void read_node_member(struct reader *reader, struct text key)
{
    if (text_is(key, "taskInfo")) {
        read_array(reader, read_task);
    } else if (text_is(key, "skinfos")) {
        read_object(reader, read_parameter);
    } else {
        take_node_value(reader, key, cursor_value(&reader->cursor));
    }
}

static bool add_node(struct reader *reader)
{
    struct task_node *node = &reader->node;
    if (node->type >= NODE_NOTIFY && !reader->has_key) {
        return FAIL(reader->error, "inconsistent_dump",
                    "Node number %zu in the file lacks the event or address that it uses.",
                    reader->graph->nodes.count + 1);
    }
    node->is_value |= node->type >= NODE_MEMORY_WRITE;
    if (node->type == NODE_KERNEL) {
        node->need = core_need_of(store_text(reader->dump->store, node->kind), reader->blocks);
    }
    return task_graph_add_node(reader->graph, *node, reader->stream_index, reader->stream_id,
                               reader->error);
}

static void read_node(struct reader *reader)
{
    reader->node = task_node_unknown();
    reader->stream_index = reader->stream_id = NO_VALUE;
    reader->blocks = 0;
    reader->has_key = false;
    read_object(reader, read_node_member);
    /* A node that was cut looks inconsistent, but the cut is the cause. */
    reader->has_failed = !reader->cursor.is_faulty && !add_node(reader);
}

static void read_stream_member(struct reader *reader, struct text key)
{
    if (text_is(key, "nodes")) {
        read_array(reader, read_node);
    } else {
        cursor_value(&reader->cursor);
    }
}

static void read_stream(struct reader *reader)
{
    read_object(reader, read_stream_member);
}

static void read_options(struct text text, struct task_facts *facts)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(text, &tree, &ignored)) {
#define OPTION(name) json_tree_get(json_tree_get(tree.root, name), "value")
        const struct json_node *strategies = OPTION("aggressive_opt_strategies");
        facts->value_bypass = json_tree_integer(json_tree_get(strategies, "valueBreakerBypass"), 0);
        facts->task_bypass = json_tree_integer(json_tree_get(strategies, "taskBreakerBypass"), 0);
        facts->splits_otherwise = json_tree_integer(OPTION("auto_op_parallel"), 0) != 0 ||
                                  json_tree_integer(OPTION("debug_per_op_max_core_num"), 0) == 1;
    }
    json_tree_free(&tree);
}

static void read_root_member(struct reader *reader, struct text key)
{
    if (text_is(key, "streams")) {
        read_array(reader, read_stream);
        return;
    }
    struct task_facts *facts = &reader->dump->facts;
    struct json_token value = cursor_value(&reader->cursor);
    if (text_is(key, "totalNodes")) {
        reader->stated_nodes = token_integer(value, NO_VALUE);
    } else if (text_is(key, "modelId") && value.kind == JSON_KIND_STRING) {
        facts->model_name = string_of(reader, value);
    } else if (text_is(key, "deviceId")) {
        facts->device = token_index(value);
    } else if (text_is(key, "options")) {
        read_options(value.text, facts);
    }
}

static bool read_file(struct reader *reader, const char *path)
{
    bool is_read = cursor_open(path, MAX_GRAPH_FILE_BYTES, &reader->cursor, reader->error);
    if (is_read) {
        read_object(reader, read_root_member);
    }
    is_read = is_read && !reader->has_failed && cursor_check(&reader->cursor, reader->error);
    cursor_warn(&reader->cursor, reader->dump->store, NULL);
    cursor_close(&reader->cursor);
    return is_read;
}

bool read_graph_json(struct task_dump *dump, const char *path, struct task_graph *graph,
                     struct error *error)
{
    struct reader reader = {dump, graph, .error = error, .stated_nodes = NO_VALUE};
    if (!read_file(&reader, path)) {
        return false;
    }
    if (reader.stated_nodes == NO_VALUE && graph->nodes.count == 0) {
        return FAIL(error, "inconsistent_dump", "The file has no streams of nodes.");
    }
    if (reader.stated_nodes != NO_VALUE && reader.stated_nodes != (int64_t)graph->nodes.count) {
        return FAIL(error, "inconsistent_dump",
                    "The file announces %" PRId64 " nodes and holds %zu.", reader.stated_nodes,
                    graph->nodes.count);
    }
    return task_graph_order(graph, true, error);
}
