/* read_acl.c - the runtime's ACL graph dump: a Chrome trace whose times are only placeholders. */
#include <math.h>

#include "cursor.h"
#include "graph.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

#define MAX_PLACEHOLDER_TIME 1e15

struct reader {
    struct task_dump *dump;
    struct task_graph *graph;
    struct cursor cursor;
    struct map streams; /* From their ids to indexes. */
    ARRAY(uint32_t) stream_sizes;
};

/* A task that synchronises is named <KIND>_<key>. Only records and waits of events pair: the values
 * that the others use are not dumped. */
static void classify_task(struct store *store, struct task_node *node)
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
    struct text name = store_text(store, node->name);
    struct text task_type = store_text(store, node->kind);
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
        }
    }
    node->kind = store_intern_string(store, kind);
}

static double placeholder_of(struct json_token token, double fallback)
{
    return fmin(fmax(token_real(token, fallback), 0), MAX_PLACEHOLDER_TIME);
}

/* Gives the node its place, and returns the index of its stream; NO_VALUE if it has none. */
static int64_t place_on_stream(struct reader *reader, int64_t stream_id, struct task_node *node)
{
    if (stream_id < 0) {
        return NO_VALUE;
    }
    uint32_t next = (uint32_t)reader->stream_sizes.count;
    uint32_t index = map_get_or_put(&reader->streams, (uint64_t)stream_id, next);
    if (index == next) {
        array_add(&reader->stream_sizes, 0);
    }
    node->position = reader->stream_sizes.items[index]++;
    return index;
}

static bool read_task(struct reader *reader, struct error *error)
{
    enum {
        PHASE,
        NAME,
        START,
        LENGTH,
        ARGS,
        FIELD_COUNT
    };
    enum {
        STREAM,
        TASK,
        MODEL,
        TYPE,
        ARG_COUNT
    };
    static const char *const field_keys[FIELD_COUNT + 1] = {"ph", "name", "ts", "dur", "args"};
    static const char *const arg_keys[ARG_COUNT + 1] = {"Stream Id", "Task Id", "Model Id",
                                                        "Task Type"};
    struct cursor *cursor = &reader->cursor;
    struct json_token fields[FIELD_COUNT];
    struct json_token args[ARG_COUNT];
    cursor_fields(cursor, field_keys, fields);
    if (cursor->is_faulty || !text_is(fields[PHASE].text, "X")) {
        return true;
    }
    struct cursor within = cursor_within(fields[ARGS]);
    cursor_fields(&within, arg_keys, args);
    struct task_dump *dump = reader->dump;
    dump->facts.model = token_integer(args[MODEL], dump->facts.model);

    struct task_node node = task_node_unknown();
    node.id = token_integer(args[TASK], NO_VALUE);
    node.task_id = token_index(args[TASK]);
    node.name = cursor_intern(cursor, dump->store, fields[NAME]);
    node.kind = cursor_intern(cursor, dump->store, args[TYPE]);
    node.start = placeholder_of(fields[START], node.start);
    node.length = placeholder_of(fields[LENGTH], node.length);
    classify_task(dump->store, &node);
    int64_t stream_id = token_integer(args[STREAM], NO_VALUE);
    int64_t stream = place_on_stream(reader, stream_id, &node);
    return task_graph_add_node(reader->graph, node, stream, stream_id, error);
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
    struct reader reader = {dump, graph};
    struct cursor *cursor = &reader.cursor;
    bool is_read = cursor_open(path, MAX_GRAPH_FILE_BYTES, cursor, error);
    for (bool is_list = is_read && cursor_enter(cursor, '[');
         is_read && is_list && cursor_item(cursor);) {
        is_read = read_task(&reader, error);
    }
    is_read = is_read && cursor_check(cursor, error);
    cursor_warn(cursor, dump->store, NULL);
    cursor_close(cursor);
    map_free(&reader.streams);
    array_free(&reader.stream_sizes);
    if (is_read) {
        order_streams(graph);
    }
    return is_read && task_graph_order(graph, false, error);
}
