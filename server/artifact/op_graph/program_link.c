/* Dumps hold no edges: they are rebuilt from the operands, as the compiler does. No edge leaves its
 * function, so the whole dump is measured as one graph. */
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "program.h"

enum {
    /* A tensor gives producers times consumers of them, so a small file can ask for any number. An
     * operation takes hundreds of bytes, so this still admits thousands of each on one tensor. */
    MAX_EDGE_ENTRIES_PER_BYTE = 8,
    MAX_EDGE_ENTRIES = 50 * 1000 * 1000
};

struct linker {
    struct store *store;
    struct op_function *functions;
    size_t function_count;
    struct op_operation *operations;
    size_t operation_count;
    size_t tensor_count;
};

static struct linker linker_of(struct store *store)
{
    struct linker linker = {.store = store};
    linker.functions = store_edit_rows(store, &op_function_table, &linker.function_count);
    linker.operations = store_edit_rows(store, &op_operation_table, &linker.operation_count);
    store_rows(store, &op_tensor_table, &linker.tensor_count);
    return linker;
}

static int order_by_opmagic(uint32_t a, uint32_t b, const void *context)
{
    const struct op_operation *operations = context;
    return operations[a].function != operations[b].function
               ? COMPARE(a, b)
               : COMPARE(operations[a].opmagic, operations[b].opmagic);
}

/* For each tensor, the set of operations that list it. An allocation produces no data. */
static struct adjacency users_of(const struct linker *linker, const uint32_t *order,
                                 struct adjacency operands, bool are_outputs)
{
    struct arcs arcs = {0};
    uint32_t *last_user = bulk_new(linker->tensor_count, sizeof *last_user);
    for (size_t i = 0; i < linker->operation_count; i++) {
        uint32_t row = order[i];
        struct text opcode = store_text(linker->store, linker->operations[row].opcode);
        if (are_outputs && text_contains(opcode, "ALLOC")) {
            continue;
        }
        ADJACENCY_EACH(tensor, operands, row) {
            if (last_user[*tensor] != row + 1) {
                last_user[*tensor] = row + 1;
                arcs_add(&arcs, *tensor, row);
            }
        }
    }
    bulk_free(last_user);
    return adjacency_new(&arcs, linker->tensor_count);
}

static void find_users(const struct linker *linker)
{
    struct op_graph graph = op_graph_of(linker->store);
    uint32_t *order =
        sort_new_indexes(linker->operation_count, order_by_opmagic, linker->operations);
    adjacency_keep(linker->store, &op_consumers_table,
                   users_of(linker, order, graph.inputs, false));
    struct adjacency producers = adjacency_keep(linker->store, &op_producers_table,
                                                users_of(linker, order, graph.outputs, true));
    for (size_t i = 0; i < linker->tensor_count; i++) {
        linker->functions[graph.tensors[i].function].multi_producer_tensors +=
            adjacency_size(producers, i) > 1;
    }
    bulk_free(order);
}

static bool find_edges(const struct linker *linker, size_t file_bytes, struct error *error)
{
    struct op_graph graph = op_graph_of(linker->store);
    size_t entries = 0;
    for (size_t row = 0; row < linker->operation_count; row++) {
        ADJACENCY_EACH(tensor, graph.inputs, row) {
            entries += adjacency_size(graph.producers, *tensor);
        }
    }
    size_t limit =
        (size_t)number_min(MAX_EDGE_ENTRIES_PER_BYTE * (int64_t)file_bytes, MAX_EDGE_ENTRIES);
    if (entries > limit) {
        return FAIL(error, "too_large",
                    "its operands give %zu edges, and the limit for a file of its size is %zu",
                    entries, limit);
    }
    struct arcs arcs = {0};
    for (size_t row = 0; row < linker->operation_count; row++) {
        ADJACENCY_EACH(tensor, graph.inputs, row) {
            ADJACENCY_EACH(producer, graph.producers, *tensor) {
                arcs_add(&arcs, row, *producer);
            }
        }
    }
    struct adjacency in_graph = adjacency_new(&arcs, linker->operation_count);
    adjacency_keep(linker->store, &op_in_graph_table, in_graph);
    adjacency_keep(linker->store, &op_out_graph_table, adjacency_reverse(in_graph));
    return true;
}

static void count_edges(const struct op_graph *graph, uint32_t row, struct op_function *function)
{
    bool is_source = true;
    bool is_sink = true;
    uint32_t last = NO_INDEX;
    ADJACENCY_EACH(producer, graph->in_graph, row) {
        is_source &= *producer == row;
    }
    /* These ascend, so repeats are neighbours. */
    ADJACENCY_EACH(consumer, graph->out_graph, row) {
        is_sink &= *consumer == row;
        function->edge_entries++;
        function->edges += *consumer != last && *consumer != row;
        function->self_edges += *consumer != last && *consumer == row;
        last = *consumer;
    }
    function->sources += is_source;
    function->sinks += is_sink;
}

static void measure(const struct linker *linker, const struct op_graph *graph,
                    const struct reach *reach, struct op_function *function)
{
    uint32_t end = NO_INDEX;
    function->acyclic = true;
    for (uint32_t row = function->first_op; row < function->first_op + function->ops; row++) {
        count_edges(graph, row, function);
        function->acyclic &= reach[row].depth > 0;
        function->depth = number_max(function->depth, reach[row].depth);
        if (reach[row].weight > function->critical_latency) {
            function->critical_latency = reach[row].weight;
            end = row;
        }
    }
    if (!function->acyclic) {
        function->depth = function->critical_latency = NO_VALUE;
        return;
    }
    for (; end != NO_INDEX; end = reach[end].previous) {
        linker->operations[end].is_critical = true;
    }
}

static void find_callees(const struct linker *linker)
{
    struct map by_hash = {0};
    for (uint32_t i = 0; i < linker->function_count; i++) {
        map_get_or_put(&by_hash, linker->functions[i].hash, i);
    }
    for (size_t i = 0; i < linker->operation_count; i++) {
        struct op_operation *op = &linker->operations[i];
        op->callee = op->callee_hash ? map_get(&by_hash, op->callee_hash) : NO_INDEX;
    }
    map_free(&by_hash);
}

bool program_link(struct store *store, size_t file_bytes, struct error *error)
{
    struct linker linker = linker_of(store);
    find_users(&linker);
    if (!find_edges(&linker, file_bytes, error)) {
        return false;
    }
    find_callees(&linker);
    struct op_graph graph = op_graph_of(store);
    int64_t *latencies = bulk_new(linker.operation_count, sizeof *latencies);
    for (size_t i = 0; i < linker.operation_count; i++) {
        latencies[i] = linker.operations[i].latency;
    }
    struct paths paths = paths_new(graph.out_graph, latencies);
    for (size_t i = 0; i < linker.function_count; i++) {
        measure(&linker, &graph, paths.reach, &linker.functions[i]);
    }
    paths_free(&paths);
    bulk_free(latencies);
    return true;
}

static int order_by_colour(uint32_t a, uint32_t b, const void *context)
{
    const struct op_operation *operations = context;
    return operations[a].function != operations[b].function
               ? COMPARE(a, b)
               : COMPARE(operations[a].colour, operations[b].colour);
}

static void group_colours(const struct linker *linker)
{
    ARRAY(struct op_colour) colours = {0};
    struct arcs members = {0};
    uint32_t *order =
        sort_new_indexes(linker->operation_count, order_by_colour, linker->operations);
    for (size_t i = 0; i < linker->operation_count; i++) {
        struct op_operation *op = &linker->operations[order[i]];
        struct op_function *function = &linker->functions[op->function];
        if (function->colour_count == 0) {
            function->first_colour = (uint32_t)colours.count;
        }
        if (colours.count <= function->first_colour || array_last(&colours)->colour != op->colour) {
            array_add(&colours, (struct op_colour){.colour = op->colour, .function = op->function});
            function->colour_count++;
        }
        struct op_colour *colour = array_last(&colours);
        colour->ops++;
        colour->latency = number_add(colour->latency, op->latency);
        colour->label = colour->label ? colour->label : op->label;
        op_pipe_totals_add(&colour->pipes, op);
        op->colour_row = (uint32_t)colours.count - 1;
        arcs_add(&members, op->colour_row, order[i]);
    }
    bulk_free(order);
    adjacency_keep(linker->store, &op_members_table, adjacency_new(&members, colours.count));
    store_take_array(linker->store, &op_colour_table, &colours);
}

void program_colour(struct store *store)
{
    struct linker linker = linker_of(store);
    group_colours(&linker);
    struct op_graph graph = op_graph_of(store);
    struct arcs edges = {0};
    uint32_t *last_target = bulk_new(graph.members.count, sizeof *last_target);
    /* Going by target makes each colour's list ascend. */
    for (uint32_t to = 0; to < graph.members.count; to++) {
        ADJACENCY_EACH(member, graph.members, to) {
            ADJACENCY_EACH(producer, graph.in_graph, *member) {
                uint32_t from = graph.operations[*producer].colour_row;
                if (from != to && last_target[from] != to + 1 &&
                    graph.colours[from].colour != OP_NO_COLOUR &&
                    graph.colours[to].colour != OP_NO_COLOUR) {
                    last_target[from] = to + 1;
                    arcs_add(&edges, from, to);
                }
            }
        }
    }
    bulk_free(last_target);
    adjacency_keep(store, &op_colour_edges_table, adjacency_new(&edges, graph.members.count));
}
