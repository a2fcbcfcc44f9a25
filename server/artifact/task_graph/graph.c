/* graph.c - puts nodes in order, joins them by their keys, lays them out, and keeps them. */
#include "graph.h"

#include <inttypes.h>
#include <math.h>

#include "npuscope/base/sort.h"

enum {
    MAX_STREAMS = 1 << 16
};

const char *const node_type_names[NODE_TYPE_COUNT] = {
    "DEFAULT", "KERNEL", "NOTIFY", "WAIT", "RESET", "MEMORY_WRITE", "MEMORY_WAIT",
};

struct task_node task_node_unknown(void)
{
    return (struct task_node){.id = NO_VALUE,
                              .length = 1,
                              .stream = NO_INDEX,
                              .position = NO_INDEX,
                              .event = NO_INDEX,
                              .task_id = NO_INDEX,
                              .super_kernel = NO_INDEX};
}

enum node_type node_type_of_name(struct text name)
{
    enum node_type type = NODE_TYPE_COUNT - 1;
    while (type > NODE_DEFAULT && !text_is(name, node_type_names[type])) {
        type--;
    }
    return type;
}

struct core_need core_need_of(struct text kernel_type, int64_t blocks)
{
    static const struct {
        const char *type;
        struct core_need per_block;
    } needs[] = {
        {"AIC_ONLY", {1, 0}}, {"AIV_ONLY", {0, 1}}, {"MIX_1_1", {1, 1}}, {"MIX_1_2", {1, 2}}};
    blocks = number_max(number_min(blocks, UINT32_MAX), 0);
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (text_is(kernel_type, needs[i].type)) {
            return (struct core_need){needs[i].per_block.cube * blocks,
                                      needs[i].per_block.vector * blocks};
        }
    }
    return (struct core_need){0};
}

bool parse_hexadecimal(struct text text, uint64_t *value)
{
    text = text_skip(text, text_starts_with(text, "0x") ? 2 : 0);
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        unsigned letter = (unsigned)((text.data[i] | 0x20) - 'a');
        if (digit > 9 && letter > 5) {
            return false;
        }
        *value = *value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return text.size > 0 && text.size <= 16;
}

bool task_graph_add_node(struct task_graph *graph, struct task_node node, int64_t stream_index,
                         int64_t stream_id, struct error *error)
{
    if (node.id < 0 || stream_index < 0) {
        return FAIL(error, "inconsistent_dump", "Node number %zu in the file lacks its %s.",
                    graph->nodes.count + 1, node.id < 0 ? "id" : "stream");
    }
    if (stream_index >= MAX_STREAMS || graph->nodes.count >= MAX_TASK_NODES) {
        return FAIL(error, "inconsistent_dump", "The graph has over %d streams or %d nodes.",
                    MAX_STREAMS, MAX_TASK_NODES);
    }
    while (graph->streams.count <= (size_t)stream_index) {
        array_add(&graph->streams, (struct task_stream){NO_VALUE});
    }
    if (stream_id != NO_VALUE) {
        graph->streams.items[stream_index].id = stream_id;
    }
    node.stream = (uint32_t)stream_index;
    array_add(&graph->nodes, node);
    return true;
}

static int order_by_place(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct task_node *x = a;
    const struct task_node *y = b;
    return x->stream != y->stream ? COMPARE(x->stream, y->stream)
                                  : COMPARE(x->position, y->position);
}

static int order_by_id(uint32_t a, uint32_t b, const void *context)
{
    const struct task_node *nodes = context;
    return COMPARE(nodes[a].id, nodes[b].id);
}

bool task_graph_order(struct task_graph *graph, bool has_unique_ids, struct error *error)
{
    struct task_node *nodes = graph->nodes.items;
    sort_items(nodes, graph->nodes.count, sizeof *nodes, order_by_place, NULL);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        struct task_stream *stream = &graph->streams.items[nodes[i].stream];
        if (nodes[i].position != stream->count) {
            return FAIL(error, "inconsistent_dump",
                        "Stream %u has no node or two at position %u, near node %" PRId64 ".",
                        nodes[i].stream, stream->count, nodes[i].id);
        }
        stream->first = stream->count++ == 0 ? i : stream->first;
    }
    if (!has_unique_ids) {
        return true;
    }
    uint32_t *by_id = sort_new_indexes(graph->nodes.count, order_by_id, nodes);
    array_adopt(&graph->by_id, by_id, graph->nodes.count);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        nodes[i].start = nodes[i].position;
        if (i > 0 && nodes[by_id[i]].id == nodes[by_id[i - 1]].id) {
            return FAIL(error, "inconsistent_dump", "Two nodes have the id %" PRId64 ".",
                        nodes[by_id[i]].id);
        }
    }
    return true;
}

uint32_t task_graph_find(const struct task_graph *graph, int64_t id)
{
    size_t low = 0;
    for (size_t count = graph->by_id.count; count > 1; count -= count / 2) {
        low += graph->nodes.items[graph->by_id.items[low + count / 2]].id <= id ? count / 2 : 0;
    }
    bool is_found = graph->by_id.count > 0 && graph->nodes.items[graph->by_id.items[low]].id == id;
    return is_found ? graph->by_id.items[low] : NO_INDEX;
}

static bool satisfies(uint64_t written, const struct task_node *wait)
{
    const bool by_flag[] = {written >= wait->value, written == wait->value,
                            (written & wait->value) != 0, ~(written | wait->value) != 0};
    return wait->flag < COUNT_OF(by_flag) && by_flag[wait->flag];
}

/* False if the address is written and its waits do not agree on what they wait for. */
static bool classify_values(struct task_node *nodes, const uint32_t *members, size_t count)
{
    const struct task_node *wait = NULL;
    bool waits_differ = false;
    bool is_written = false;
    for (size_t i = 0; i < count; i++) {
        struct task_node *node = &nodes[members[i]];
        if (node->type == NODE_MEMORY_WAIT) {
            node->type = NODE_WAIT;
            wait = wait ? wait : node;
            waits_differ |= node->flag != wait->flag || node->value != wait->value;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct task_node *node = &nodes[members[i]];
        if (node->type == NODE_MEMORY_WRITE) {
            is_written = true;
            bool notifies = wait ? satisfies(node->value, wait) : node->value != 0;
            node->type = notifies ? NODE_NOTIFY : NODE_RESET;
        }
    }
    return !(waits_differ && is_written);
}

static void count_event(struct task_node *nodes, const uint32_t *members, uint32_t index,
                        struct task_event *event)
{
    for (size_t i = 0; i < event->count; i++) {
        uint32_t row = members[i];
        nodes[row].event = index;
        event->reset_count += nodes[row].type == NODE_RESET;
        if (nodes[row].type == NODE_NOTIFY) {
            event->notify = event->notify_count++ == 0 ? row : NO_INDEX;
        } else if (nodes[row].type == NODE_WAIT &&
                   (event->wait_count++ == 0 ||
                    (row < event->sample_wait) == nodes[row].is_value)) {
            event->sample_wait = row;
        }
    }
}

static int order_by_key(uint32_t a, uint32_t b, const void *context)
{
    const struct task_node *nodes = context;
    int order = COMPARE(nodes[a].key, nodes[b].key);
    return order ? order : order_by_id(a, b, context);
}

const char *task_graph_link(struct task_graph *graph, uint32_t *rejected)
{
    struct task_node *nodes = graph->nodes.items;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        if (nodes[i].type >= NODE_NOTIFY) {
            array_add(&graph->event_nodes, i);
        }
    }
    const uint32_t *members = graph->event_nodes.items;
    size_t count = graph->event_nodes.count;
    sort_indexes(graph->event_nodes.items, count, order_by_key, nodes);
    const char *rejection = NULL;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        struct task_event event = {nodes[members[first]].key, NO_INDEX, .first = first,
                                   .sample_wait = NO_INDEX};
        for (; end < count && nodes[members[end]].key == event.key; end++) {
            event.count++;
        }
        bool waits_agree = classify_values(nodes, &members[first], event.count);
        count_event(nodes, &members[first], (uint32_t)graph->events.count, &event);
        if (!rejection && (!waits_agree || event.notify_count > 1)) {
            rejection = waits_agree ? "MULTIPLE_NOTIFY" : "CONFLICTING_WAITS";
            *rejected = (uint32_t)graph->events.count;
        }
        array_add(&graph->events, event);
    }
    return rejection;
}

struct layout_work {
    const struct task_graph *graph;
    struct task_layout layout;
    double lag;
    double *shifts;  /* By stream, as are the next two. */
    uint32_t *heads; /* Rows. */
    uint32_t *next_sleeper;
    uint32_t *sleepers; /* By node: the first stream that waits for it, plus one. */
    ARRAY(uint32_t) ready;
};

static void run_stream(struct layout_work *work, uint32_t index, bool ignores_waits)
{
    const struct task_stream *stream = &work->graph->streams.items[index];
    for (uint32_t *row = &work->heads[index]; *row < stream->first + stream->count; ++*row) {
        const struct task_node *node = &work->graph->nodes.items[*row];
        uint32_t notify = ignores_waits ? NO_INDEX : task_graph_notify_of(work->graph, *row);
        if (notify != NO_INDEX && notify >= work->heads[work->graph->nodes.items[notify].stream]) {
            work->next_sleeper[index] = work->sleepers[notify];
            work->sleepers[notify] = index + 1;
            return;
        }
        double start = node->start + work->shifts[index];
        double end = start + node->length;
        work->layout.starts[*row] = start;
        work->layout.ends[*row] =
            notify == NO_INDEX ? end : fmax(end, work->layout.ends[notify] + work->lag);
        work->shifts[index] += work->layout.ends[*row] - end;
        for (uint32_t woken = work->sleepers[*row]; woken; woken = work->next_sleeper[woken - 1]) {
            array_add(&work->ready, woken - 1);
        }
    }
}

struct task_layout task_layout_new(const struct task_graph *graph, double lag)
{
    size_t nodes = graph->nodes.count;
    size_t streams = graph->streams.count;
    struct layout_work work = {
        graph,
        {bulk_new(nodes, sizeof(double)), bulk_new(nodes, sizeof(double)),
         bulk_new(streams, sizeof(uint32_t))},
        lag,
        bulk_new(streams, sizeof(double)),
        bulk_new(streams, sizeof(uint32_t)),
        bulk_new(streams, sizeof(uint32_t)),
        bulk_new(nodes, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < streams; i++) {
        work.heads[i] = graph->streams.items[i].first;
        array_add(&work.ready, i);
    }
    while (work.ready.count > 0) {
        run_stream(&work, work.ready.items[--work.ready.count], false);
    }
    /* What can never run still needs a place in the drawing. */
    for (uint32_t i = 0; i < streams; i++) {
        const struct task_stream *stream = &graph->streams.items[i];
        bool is_stuck = work.heads[i] < stream->first + stream->count;
        work.layout.blocked[i] = is_stuck ? work.heads[i] : NO_INDEX;
        work.layout.is_blocked |= is_stuck;
        run_stream(&work, i, true);
    }
    bulk_free(work.shifts);
    bulk_free(work.heads);
    bulk_free(work.next_sleeper);
    bulk_free(work.sleepers);
    array_free(&work.ready);
    return work.layout;
}

void task_layout_free(struct task_layout *layout)
{
    bulk_free(layout->starts);
    bulk_free(layout->ends);
    bulk_free(layout->blocked);
}

static const struct table facts_table = {"task_graph.facts", sizeof(struct task_facts)};

#define EACH_ARRAY(apply)                                                                          \
    apply(origin.nodes);                                                                           \
    apply(origin.streams);                                                                         \
    apply(origin.events);                                                                          \
    apply(origin.event_nodes);                                                                     \
    apply(origin.by_id);                                                                           \
    apply(updated.nodes);                                                                          \
    apply(updated.streams);                                                                        \
    apply(updated.events);                                                                         \
    apply(updated.event_nodes);                                                                    \
    apply(updated.by_id);                                                                          \
    apply(scope_names);                                                                            \
    apply(recorded_scopes);                                                                        \
    apply(recorded_members);                                                                       \
    apply(recorded_reasons)

#define WITH_TABLE(member, statement)                                                              \
    do {                                                                                           \
        static const struct table table = {"task_graph." #member, sizeof *dump->member.items};     \
        statement;                                                                                 \
    } while (0)

void task_dump_keep(struct task_dump *dump)
{
    store_append(dump->store, &facts_table, &dump->facts);
#define KEEP(member) WITH_TABLE(member, store_take_array(dump->store, &table, &dump->member))
    EACH_ARRAY(KEEP);
}

struct task_dump task_dump_of(const struct store *store)
{
    struct task_dump *dump = &(struct task_dump){(struct store *)store};
    size_t count;
    const struct task_facts *facts = store_rows(store, &facts_table, &count);
    dump->facts = count > 0 ? *facts : dump->facts;
#define BORROW(member)                                                                             \
    WITH_TABLE(member, dump->member.items = (void *)store_rows(store, &table, &dump->member.count))
    EACH_ARRAY(BORROW);
    return *dump;
}
