/* read_logs.c - the optimiser's logs, a line at a time: some are far larger than the graph. */
#include "graph.h"
#include "npuscope/base/map.h"
#include "npuscope/base/stream.h"

enum {
    CHUNK_BYTES = 256 * 1024,
    MAX_LINE_BYTES = 64 << 20,
    HEADER_FIELDS = 4 /* [pid:tid] [level] [file:line] [function] */
};

struct log {
    struct task_dump *dump;
    struct error *error;
    struct buffer mended;
    struct map scopes; /* From a recorded scope's id to its row. */
    uint32_t scope;    /* The one whose lines these are, or NO_INDEX. */
    bool is_in_block;
    size_t nodes_seen;
};

typedef bool (*message_reader)(struct log *log, struct text message);

static struct text field(struct text text, const char *label)
{
    struct text rest = text_after(text, label);
    size_t size = 0;
    while (size < rest.size && !strchr(",)]}; ", rest.data[size])) {
        size++;
    }
    return (struct text){rest.data, size};
}

static int64_t integer_field(struct text text, const char *label)
{
    int64_t value;
    return number_parse_integer(field(text, label), &value) ? value : NO_VALUE;
}

static uint64_t hexadecimal_field(struct text text, const char *label)
{
    uint64_t value;
    return parse_hexadecimal(field(text, label), &value) ? value : 0;
}

/* The logger cuts a long line into pieces, and puts "[CONT:n] " before each but the first. */
static struct text message_of(struct log *log, struct text line)
{
    if (line.size > 4000 && text_after(line, "[CONT:").data) {
        log->mended.size = 0;
        for (; line.size > 0; line = text_after(text_after(line, "[CONT:"), "] ")) {
            buffer_add_text(&log->mended, text_before(line, "[CONT:"));
        }
        line = buffer_text(&log->mended);
    }
    for (int fields = 0; fields < HEADER_FIELDS && line.size > 0; fields++) {
        const char *close = memchr(line.data, ']', line.size);
        line = text_skip(line, close ? (size_t)(close - line.data) + 1 : line.size);
    }
    return text_trim(line);
}

static bool read_lines(struct log *log, struct stream *stream, message_reader read_message,
                       bool may_be_cut)
{
    struct buffer pending = {0};
    bool is_good = true;
    for (size_t got = CHUNK_BYTES; is_good && got == CHUNK_BYTES;) {
        size_t searched = pending.size;
        got = stream_read(stream, buffer_room(&pending, CHUNK_BYTES), CHUNK_BYTES);
        pending.size += got;
        size_t start = 0;
        for (const char *end;
             is_good && (end = memchr(pending.data + searched, '\n', pending.size - searched));
             start = searched) {
            searched = (size_t)(end - pending.data) + 1;
            is_good = read_message(
                log, message_of(log, (struct text){pending.data + start, searched - start}));
        }
        memmove(pending.data, pending.data + start, pending.size -= start);
        is_good = is_good && (pending.size <= MAX_LINE_BYTES ||
                              FAIL(log->error, "too_large", "A line is over 64 MiB long."));
    }
    bool is_whole = pending.size == 0;
    buffer_free(&pending);
    return is_good && (may_be_cut || (stream_check(stream, log->error) &&
                                      (is_whole || FAIL(log->error, "truncated",
                                                        "The log ends in the middle of a line. "
                                                        "Copy it again."))));
}

static bool read_log(struct log *log, const char *path, message_reader read_message,
                     bool may_be_cut)
{
    struct stream *stream;
    if (!stream_open(path, &stream, log->error)) {
        return false;
    }
    log->scope = NO_INDEX;
    for (uint32_t i = 0; i < log->dump->recorded_scopes.count; i++) {
        map_put(&log->scopes, (uint64_t)log->dump->recorded_scopes.items[i].id, i);
    }
    bool is_read = read_lines(log, stream, read_message, may_be_cut);
    stream_close(stream);
    buffer_free(&log->mended);
    map_free(&log->scopes);
    return is_read;
}

static bool find_node(struct log *log, struct text message, uint32_t *row)
{
    int64_t id = integer_field(message, "[nodeId:");
    *row = task_graph_find(&log->dump->origin, id);
    return *row != NO_INDEX ||
           FAIL(log->error, "inconsistent_dump",
                "It names node %.*s, which the graph lacks. Are the files from one optimisation?",
                TEXT_ARGS(field(message, "[nodeId:")));
}

static void describe_kernel(struct store *store, struct text message, struct task_node *node)
{
    struct text name = text_before(text_after(message, "funcName:"), ", kernelType:");
    struct text type = field(message, ", kernelType:");
    node->marker = text_starts_with(name, "sk_scope_kernel_begin")   ? MARKER_BEGIN
                   : text_starts_with(name, "sk_scope_kernel_end")   ? MARKER_END
                   : text_starts_with(name, "sk_placeholder_kernel") ? MARKER_PLACEHOLDER
                                                                     : MARKER_NONE;
    node->name = store_intern(store, name);
    node->kind = store_intern(store, type);
    node->need = core_need_of(type, integer_field(message, "numBlocks:"));
    node->is_unresolved = integer_field(message, "resolvedNum:") == 0;
    node->is_simt = integer_field(message, "isSimtOp:") == 1;
}

static bool add_logged_node(struct log *log, struct text message, uint32_t *row)
{
    struct task_graph *graph = &log->dump->origin;
    struct task_node node = task_node_unknown();
    int64_t position = integer_field(message, "nodeIdxInStream:");
    node.id = integer_field(message, "[nodeId:");
    node.position = position >= 0 && position < NO_INDEX ? (uint32_t)position : NO_INDEX;
    node.type = node_type_of_name(field(message, ": type="));
    node.flags = store_intern(log->dump->store, field(message, "scopeFlags="));
    if (node.type == NODE_KERNEL) {
        describe_kernel(log->dump->store, message, &node);
    } else {
        node.is_value = node.type >= NODE_MEMORY_WRITE;
        node.key = hexadecimal_field(message, "eventId:");
        node.value = hexadecimal_field(message, "value:");
        node.flag = (uint32_t)hexadecimal_field(message, "(flag:");
        node.is_external = (hexadecimal_field(message, "eventFlag:") & EXTERNAL_EVENT_FLAG) ||
                           hexadecimal_field(message, "eventTaskFlag:");
    }
    *row = (uint32_t)graph->nodes.count;
    return task_graph_add_node(graph, node, integer_field(message, "streamIdxInGraph:"),
                               integer_field(message, "streamId:"), log->error);
}

static bool read_node_detail(struct log *log, struct text message)
{
    uint32_t row;
    if (!text_starts_with(message, "Processed node ")) {
        return true;
    }
    if (!(log->dump->facts.has_origin ? find_node : add_logged_node)(log, message, &row)) {
        return false;
    }
    struct task_node *node = &log->dump->origin.nodes.items[row];
    node->is_barrier = integer_field(message, "isScheModeOn:") == 1;
    node->is_logged_unfusible = integer_field(message, "isFusible=") == 0;
    log->nodes_seen++;
    return true;
}

bool read_node_details(struct task_dump *dump, const char *path, struct error *error)
{
    struct log log = {dump, error};
    if (!read_log(&log, path, read_node_detail, false)) {
        return false;
    }
    dump->facts.has_details = log.nodes_seen > 0;
    if (log.nodes_seen > 0 && log.nodes_seen < dump->origin.nodes.count) {
        return FAIL(error, "truncated",
                    "The log describes %zu of the graph's %zu nodes. Copy it again.",
                    log.nodes_seen, dump->origin.nodes.count);
    }
    return dump->facts.has_origin || task_graph_order(&dump->origin, true, error);
}

static bool read_optimiser_message(struct log *log, struct text message)
{
    struct task_dump *dump = log->dump;
    struct text cores = text_after(message, "GetDeviceCores success");
    int64_t count = log->is_in_block && text_ends_with(message, " nodes")
                        ? integer_field(message, ": ")
                        : NO_VALUE;
    if (count >= 0) {
        array_add(
            &dump->recorded_reasons,
            (struct recorded_reason){store_intern(dump->store, text_before(message, ": ")), count});
    } else if (cores.data) {
        dump->facts.cores =
            (struct core_need){number_max(number_min(integer_field(cores, "cube="), UINT16_MAX), 0),
                               number_max(number_min(integer_field(cores, "vec="), UINT16_MAX), 0)};
    } else if (text_starts_with(message, "Failure reason breakdown")) {
        log->is_in_block = true;
        dump->recorded_reasons.count = 0;
    } else {
        log->is_in_block = false;
    }
    return true;
}

/* It is still being written while the model runs, so its end may be anywhere. */
bool read_optimiser_log(struct task_dump *dump, const char *path, struct error *error)
{
    return read_log(&(struct log){dump, error}, path, read_optimiser_message, true);
}

static bool read_scope_message(struct log *log, struct text message)
{
    struct task_dump *dump = log->dump;
    if (text_starts_with(message, "=") && text_contains(message, "pass=ScopeSplitPipelineFinal")) {
        log->is_in_block = text_contains(message, "results begin");
        dump->facts.has_recorded_scopes = true;
        if (log->is_in_block) {
            dump->recorded_scopes.count = dump->recorded_members.count = 0;
        }
    } else if (log->is_in_block && text_starts_with(message, "Scope ") &&
               text_contains(message, "(scopeId=")) {
        array_add(&dump->recorded_scopes,
                  (struct recorded_scope){integer_field(message, "(scopeId="), NO_VALUE,
                                          (uint32_t)dump->recorded_members.count});
    } else if (log->is_in_block && dump->recorded_scopes.count > 0) {
        struct recorded_scope *scope = array_last(&dump->recorded_scopes);
        uint32_t row;
        if (text_starts_with(message, "BreakInfo:")) {
            struct text reason = field(message, "breakReason=");
            scope->break_reason = store_intern(dump->store, reason.size ? reason : text_of("NONE"));
            scope->trigger = integer_field(message, "triggerNode=");
        } else if (text_starts_with(message, "[") && text_contains(message, "[nodeId:")) {
            if (!find_node(log, message, &row)) {
                return false;
            }
            array_add(&dump->recorded_members, row);
            scope->count++;
        }
    }
    return true;
}

bool read_scope_split(struct task_dump *dump, const char *path, struct error *error)
{
    struct log log = {dump, error};
    return read_log(&log, path, read_scope_message, false) &&
           (!log.is_in_block ||
            FAIL(error, "truncated", "The log ends inside its final scopes. Copy it again."));
}

static bool read_fused_message(struct log *log, struct text message)
{
    if (text_starts_with(message, "SK Function: ")) {
        uint32_t row = map_get(&log->scopes, (uint64_t)integer_field(message, ", scope id: "));
        if (row != NO_INDEX) {
            log->dump->recorded_scopes.items[row].profile_name = store_intern(
                log->dump->store, text_before(text_after(message, ": "), ", scope id: "));
        }
    }
    return true;
}

bool read_fused_nodes(struct task_dump *dump, const char *path, struct error *error)
{
    return read_log(&(struct log){dump, error}, path, read_fused_message, false);
}

static bool read_fail_message(struct log *log, struct text message)
{
    struct task_dump *dump = log->dump;
    uint32_t row;
    if (text_starts_with(message, "Node [")) {
        if (!find_node(log, message, &row)) {
            return false;
        }
        dump->origin.nodes.items[row].logged_reason = store_intern(
            dump->store, text_before(text_after(message, ": reason: "), ", reasonDetail"));
    } else if (text_contains(message, "scopes after fusion")) {
        log->is_in_block = dump->facts.has_recorded_kernels = true;
    } else if (log->is_in_block && text_starts_with(message, "scopeId=")) {
        log->scope = map_get(&log->scopes, (uint64_t)integer_field(message, "scopeId="));
    } else if (log->scope != NO_INDEX && text_starts_with(message, "scopeStatus=")) {
        dump->recorded_scopes.items[log->scope].status =
            store_intern(dump->store, field(message, "scopeStatus="));
    }
    return true;
}

bool read_fail_reasons(struct task_dump *dump, const char *path, struct error *error)
{
    return read_log(&(struct log){dump, error}, path, read_fail_message, false);
}
