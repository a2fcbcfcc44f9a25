/* read_json.c - the optimiser's graph files and the runtime's ACL graph dump. A node takes about
 * 2 KB of JSON, nearly all of it unused, so files are scanned in place and no tree is built. */
#include <inttypes.h>
#include <math.h>

#include "graph.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/stream.h"

#define MAX_PLACEHOLDER_TIME 1e15

struct reader {
    struct task_dump *dump;
    struct task_graph *graph;
    struct error *error;
    bool has_failed; /* For a reason that `error` already gives. */
    const char *at;
    struct buffer scratch;
    struct map streams; /* From an ACL dump's stream ids to indexes. */
    ARRAY(uint32_t) stream_sizes;

    /* Of the object in hand. */
    struct task_node node;
    int64_t stream_index;
    int64_t stream_id;
    int64_t blocks;
    bool has_key;
    bool is_slice;
    int64_t stated_nodes;
};

typedef bool (*member_reader)(struct reader *reader, struct text key);

static bool skip_value(struct reader *reader, struct json_token *token)
{
    return json_scan_value(&reader->at, 0, token);
}

/* A value of another kind is skipped. Readers nest only as deeply as the layout that they know. */
static bool read_object(struct reader *reader, member_reader read_member)
{
    struct json_token key;
    if (*reader->at != '{') {
        return skip_value(reader, &key);
    }
    enum json_step step;
    for (bool first = true; (step = json_scan_member(&reader->at, first, &key)) == JSON_STEP_MORE;
         first = false) {
        if (!read_member(reader, key.text)) {
            return false;
        }
    }
    return step == JSON_STEP_DONE;
}

static bool read_array(struct reader *reader, bool (*read_item)(struct reader *))
{
    if (*reader->at != '[') {
        return skip_value(reader, &(struct json_token){0});
    }
    enum json_step step;
    for (bool first = true; (step = json_scan_item(&reader->at, first)) == JSON_STEP_MORE;
         first = false) {
        if (!read_item(reader)) {
            return false;
        }
    }
    return step == JSON_STEP_DONE;
}

static int64_t integer_of(const struct json_token *token)
{
    int64_t value;
    return number_parse_integer(token->text, &value) ? value : NO_VALUE;
}

static uint32_t index_of(const struct json_token *token)
{
    int64_t value = integer_of(token);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

static bool is_set(const struct json_token *token)
{
    return token->kind == JSON_KIND_TRUE ||
           (token->kind == JSON_KIND_NUMBER && integer_of(token) != 0);
}

static uint32_t string_of(struct reader *reader, const struct json_token *token)
{
    return token->kind == JSON_KIND_STRING
               ? store_intern(reader->dump->store, json_token_text(token, &reader->scratch))
               : 0;
}

static bool read_parameter(struct reader *reader, struct text key)
{
    struct task_node *node = &reader->node;
    struct json_token value;
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "funcName")) {
        node->name = string_of(reader, &value);
    } else if (text_is(key, "kernelType")) {
        node->kind = string_of(reader, &value);
    } else if (text_is(key, "numBlocks")) {
        reader->blocks = integer_of(&value);
    } else if (text_is(key, "resolvedNum")) {
        node->is_unresolved = integer_of(&value) == 0;
    } else if (text_is(key, "isSimtOp")) {
        node->is_simt = is_set(&value);
    } else if (text_is(key, "eventId") || text_is(key, "devAddr")) {
        reader->has_key = parse_hexadecimal(value.text, &node->key);
    } else if (text_is(key, "value")) {
        reader->has_key &= parse_hexadecimal(value.text, &node->value);
    } else if (text_is(key, "flag")) {
        node->flag = index_of(&value);
    } else if (text_is(key, "eventFlag")) {
        node->is_external |= (integer_of(&value) & EXTERNAL_EVENT_FLAG) != 0;
    } else if (text_is(key, "eventTaskFlag")) {
        node->is_external |= is_set(&value);
    } else if (text_is(key, "scopeId")) {
        node->super_kernel = index_of(&value);
    }
    return true;
}

static bool read_task_member(struct reader *reader, struct text key)
{
    struct json_token value;
    if (text_ends_with(key, "Params")) {
        return read_object(reader, read_parameter);
    }
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "streamId")) {
        reader->stream_id = integer_of(&value);
    } else if (text_is(key, "taskType")) {
        reader->node.is_value = text_starts_with(value.text, "VALUE_");
    }
    return true;
}

static bool read_task(struct reader *reader)
{
    return read_object(reader, read_task_member);
}

static bool read_node_member(struct reader *reader, struct text key)
{
    struct task_node *node = &reader->node;
    struct json_token value;
    if (text_is(key, "taskInfo")) {
        return read_array(reader, read_task);
    }
    if (text_is(key, "skinfos")) {
        return read_object(reader, read_parameter);
    }
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "nodeId")) {
        node->id = integer_of(&value);
    } else if (text_is(key, "streamIdxInGraph")) {
        reader->stream_index = integer_of(&value);
    } else if (text_is(key, "nodeIdxInStream")) {
        node->position = index_of(&value);
    } else if (text_is(key, "nodeType")) {
        node->type = node_type_of_name(value.text);
    } else if (text_is(key, "scopeName")) {
        node->scope_name = string_of(reader, &value);
    } else if (text_starts_with(key, "isScope") && is_set(&value)) {
        node->marker = text_is(key, "isScopeBegin") ? MARKER_BEGIN
                       : text_is(key, "isScopeEnd") ? MARKER_END
                       : node->marker               ? node->marker
                                                    : MARKER_PLACEHOLDER;
    }
    return true;
}

static bool add_node(struct reader *reader)
{
    if (reader->node.id < 0 || (reader->node.type >= NODE_NOTIFY && !reader->has_key)) {
        reader->has_failed = true;
        return FAIL(
            reader->error, "inconsistent_dump",
            "Node number %zu in the file lacks its id, or the event or address that it uses.",
            reader->graph->nodes.count + 1);
    }
    reader->has_failed = !task_graph_note_stream(reader->graph, reader->stream_index,
                                                 reader->stream_id, reader->error);
    reader->node.stream = (uint32_t)reader->stream_index;
    array_add(&reader->graph->nodes, reader->node);
    return !reader->has_failed;
}

static void begin_node(struct reader *reader)
{
    reader->node = task_node_unknown();
    reader->stream_index = reader->stream_id = NO_VALUE;
    reader->blocks = 0;
    reader->has_key = reader->is_slice = false;
}

static bool read_node(struct reader *reader)
{
    struct task_node *node = &reader->node;
    begin_node(reader);
    if (!read_object(reader, read_node_member)) {
        return false;
    }
    node->is_value |= node->type >= NODE_MEMORY_WRITE;
    if (node->type == NODE_KERNEL) {
        node->need = core_need_of(store_text(reader->dump->store, node->kind), reader->blocks);
    }
    return add_node(reader);
}

static bool read_stream_member(struct reader *reader, struct text key)
{
    return text_is(key, "nodes") ? read_array(reader, read_node)
                                 : skip_value(reader, &(struct json_token){0});
}

static bool read_stream(struct reader *reader)
{
    return read_object(reader, read_stream_member);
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

static bool read_root_member(struct reader *reader, struct text key)
{
    struct task_facts *facts = &reader->dump->facts;
    struct json_token value;
    if (text_is(key, "streams")) {
        return read_array(reader, read_stream);
    }
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "totalNodes")) {
        reader->stated_nodes = integer_of(&value);
    } else if (text_is(key, "modelId") && value.kind == JSON_KIND_STRING) {
        facts->model_name = string_of(reader, &value);
    } else if (text_is(key, "deviceId")) {
        facts->device = index_of(&value);
    } else if (text_is(key, "options")) {
        read_options(value.text, facts);
    }
    return true;
}

static bool read_root(struct reader *reader)
{
    return read_object(reader, read_root_member);
}

static bool read_file(struct reader *reader, const char *path, bool (*read_all)(struct reader *))
{
    struct buffer content = {0};
    bool is_read = stream_read_file(path, MAX_GRAPH_FILE_BYTES, &content, reader->error);
    if (is_read) {
        json_pad(&content);
        const char *end = content.data + content.size;
        reader->at = json_skip_space(
            content.data + (text_starts_with(buffer_text(&content), "\xEF\xBB\xBF") ? 3 : 0));
        is_read = read_all(reader) && (reader->at = json_skip_space(reader->at)) == end;
        /* A cut inside a word such as `false` stops the scanner at its first letter. */
        bool is_cut = end - reader->at < (ptrdiff_t)sizeof "false";
        if (!is_read && !reader->has_failed) {
            error_set(reader->error, is_cut ? "truncated" : "damaged_json",
                      is_cut ? "The file is cut short at byte %td. Copy it again."
                             : "The file is not valid JSON at byte %td.",
                      reader->at - content.data);
        }
    }
    buffer_free(&content);
    buffer_free(&reader->scratch);
    map_free(&reader->streams);
    array_free(&reader->stream_sizes);
    return is_read;
}

bool read_graph_json(struct task_dump *dump, const char *path, struct task_graph *graph,
                     struct error *error)
{
    struct reader reader = {dump, graph, error, .stated_nodes = NO_VALUE};
    if (!read_file(&reader, path, read_root)) {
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

/* A task that synchronises is named <KIND>_<key>. Only records and waits of events pair: the values
 * that the others use are not dumped. */
static void classify_acl_task(struct reader *reader)
{
    static const struct {
        const char *kind;
        enum node_type type;
    } kinds[] = {
        {"EVENT_RECORD", NODE_NOTIFY},     {"EVENT_WAIT", NODE_WAIT},
        {"EVENT_RESET", NODE_RESET},       {"NOTIFY_RECORD", NODE_DEFAULT},
        {"NOTIFY_WAIT", NODE_DEFAULT},     {"EXTERNAL_EVENT_WAIT", NODE_DEFAULT},
        {"MEM_WRITE_VALUE", NODE_DEFAULT}, {"MEM_WAIT_VALUE", NODE_DEFAULT},
    };
    struct task_node *node = &reader->node;
    struct text name = store_text(reader->dump->store, node->name);
    struct text task_type = store_text(reader->dump->store, node->kind);
    const char *kind = "OTHER";
    bool is_kernel = task_type.size ? text_contains(task_type, "KERNEL")
                                    : !text_is(name, "NOP") && !text_starts_with(name, "MEM");
    node->type = is_kernel ? NODE_KERNEL : NODE_DEFAULT;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct text rest = text_skip(name, strlen(kinds[i].kind));
        if (text_starts_with(name, kinds[i].kind) && text_starts_with(rest, "_") &&
            number_parse_unsigned(text_skip(rest, 1), &node->key)) {
            kind = kinds[i].kind;
            node->type = kinds[i].type;
            reader->has_key = true;
        }
    }
    node->kind = store_intern_string(reader->dump->store, kind);
}

static double placeholder_of(const struct json_token *token)
{
    double value;
    return number_parse_real(token->text, &value) ? fmin(fmax(value, 0), MAX_PLACEHOLDER_TIME) : 0;
}

static bool read_acl_argument(struct reader *reader, struct text key)
{
    struct json_token value;
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "Stream Id")) {
        reader->stream_id = integer_of(&value);
    } else if (text_is(key, "Task Id")) {
        reader->node.id = integer_of(&value);
        reader->node.task_id = index_of(&value);
    } else if (text_is(key, "Model Id")) {
        reader->dump->facts.model = integer_of(&value);
    } else if (text_is(key, "Task Type")) {
        reader->node.kind = string_of(reader, &value);
    }
    return true;
}

static bool read_acl_member(struct reader *reader, struct text key)
{
    struct json_token value;
    if (text_is(key, "args")) {
        return read_object(reader, read_acl_argument);
    }
    if (!skip_value(reader, &value)) {
        return false;
    }
    if (text_is(key, "name")) {
        reader->node.name = string_of(reader, &value);
    } else if (text_is(key, "ts")) {
        reader->node.start = placeholder_of(&value);
    } else if (text_is(key, "dur")) {
        reader->node.length = placeholder_of(&value);
    } else if (text_is(key, "ph")) {
        reader->is_slice = text_is(value.text, "X");
    }
    return true;
}

static bool read_acl_task(struct reader *reader)
{
    begin_node(reader);
    if (!read_object(reader, read_acl_member)) {
        return false;
    }
    if (!reader->is_slice) {
        return true;
    }
    if (reader->stream_id >= 0) {
        size_t count = reader->stream_sizes.count;
        uint32_t index =
            map_get_or_put(&reader->streams, (uint64_t)reader->stream_id, (uint32_t)count);
        if (index == count) {
            array_add(&reader->stream_sizes, 0);
        }
        reader->stream_index = index;
        reader->node.position = reader->stream_sizes.items[index]++;
    }
    classify_acl_task(reader);
    return add_node(reader);
}

static bool read_acl_root(struct reader *reader)
{
    return read_array(reader, read_acl_task);
}

/* The runtime writes streams in no order. */
static void order_streams(struct task_graph *graph)
{
    struct task_stream *streams = graph->streams.items;
    size_t count = graph->streams.count;
    int64_t *ids = bulk_new(count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        ids[i] = streams[i].id;
    }
    sort_items(streams, count, sizeof *streams, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        uint32_t *stream = &graph->nodes.items[i].stream;
        *stream = (uint32_t)sort_count_below(streams, count, sizeof *streams, ids[*stream]);
    }
    bulk_free(ids);
}

bool read_acl_json(struct task_dump *dump, const char *path, struct task_graph *graph,
                   struct error *error)
{
    struct reader reader = {dump, graph, error};
    if (!read_file(&reader, path, read_acl_root)) {
        return false;
    }
    order_streams(graph);
    return task_graph_order(graph, false, error);
}
