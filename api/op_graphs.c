/* The parts of an operation graph and of a pass, as lists; and a drawable piece of a function. */
#include "kit/artifact_subject.h"
#include "npuscope/artifact/neighbourhood.h"
#include "npuscope/artifact/op_graph.h"

static bool request_graph(struct request *request, struct op_graph *graph, struct error *error)
{
    struct artifact artifact;
    if (!request_artifact(request, "op_graph", &artifact, error)) {
        return false;
    }
    *graph = op_graph_of(artifact.capture->store);
    return true;
}

static bool list_with(struct request *request, row_writer write_more, struct error *error)
{
    struct op_graph graph;
    return request_graph(request, &graph, error) &&
           reply_list(request, store_view(graph.store, request_route(request)->list->table, NULL),
                      &(struct list_options){.write_more = write_more, .context = &graph}, error);
}

static void write_function(const struct table_view *view, size_t row, struct json_writer *json,
                           const void *context)
{
    (void)view;
    op_pipe_totals_write(&((const struct op_graph *)context)->functions[row].pipes, json);
}

static void write_operands(const struct op_graph *graph, struct adjacency operands, size_t row,
                           struct json_writer *json, const char *key)
{
    struct table_view tensors = store_view(graph->store, &op_tensor_table, NULL);
    json_open_array(json, key);
    ADJACENCY_EACH(tensor, operands, row) {
        json_open_object(json, NULL);
        table_write_members(&tensors, *tensor, json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_operation(const struct table_view *view, size_t row, struct json_writer *json,
                            const void *context)
{
    (void)view;
    const struct op_graph *graph = context;
    const struct op_operation *op = &graph->operations[row];
    uint32_t base = graph->functions[op->function].first_op;
    json_write_hash(json, "hash",
                    op->signature ? op_signature_hash(store_text(graph->store, op->signature)) : 0);
    write_operands(graph, graph->inputs, row, json, "inputs");
    write_operands(graph, graph->outputs, row, json, "outputs");
    adjacency_write(graph->in_graph, row, base, json, "in_graph");
    adjacency_write(graph->out_graph, row, base, json, "out_graph");
}

static void write_tensor(const struct table_view *view, size_t row, struct json_writer *json,
                         const void *context)
{
    (void)view;
    const struct op_graph *graph = context;
    uint32_t base = graph->functions[graph->tensors[row].function].first_op;
    adjacency_write(graph->producers, row, base, json, "producers");
    adjacency_write(graph->consumers, row, base, json, "consumers");
}

static bool list_functions(struct request *request, struct error *error)
{
    return list_with(request, write_function, error);
}

static bool list_operations(struct request *request, struct error *error)
{
    return list_with(request, write_operation, error);
}

static bool list_tensors(struct request *request, struct error *error)
{
    return list_with(request, write_tensor, error);
}

static bool get_view(struct request *request, struct error *error)
{
    struct op_graph graph;
    struct op_view view = {.focus = NO_INDEX};
    int64_t limit = NEIGHBOURHOOD_DEFAULT_SHAPES;
    if (!request_graph(request, &graph, error) ||
        !query_index(request, "function", &view.function, error) ||
        !query_index(request, "focus", &view.focus, error) ||
        !query_flag(request, "expanded", &view.is_expanded, error) ||
        !query_indexes(request, "open", &view.open, &view.open_count, error) ||
        !query_integer(request, "limit", 1, NEIGHBOURHOOD_MAX_SHAPES, &limit, error)) {
        return false;
    }
    if (view.function >= graph.function_count) {
        return FAIL(error, "not_found", "the graph has no function %u", view.function);
    }
    if (view.focus != NO_INDEX && view.focus >= graph.functions[view.function].ops) {
        return FAIL(error, "not_found", "the function has no operation %u", view.focus);
    }
    view.max_nodes = (size_t)limit;
    op_view_write(&graph, &view, reply_json(request));
    return true;
}

static bool list_pass(struct request *request, struct error *error)
{
    struct artifact artifact;
    if (!request_artifact(request, "pass_diff", &artifact, error)) {
        return false;
    }
    op_pass_write_summary(artifact.capture->store, list_members(request));
    return reply_list(request, capture_view(artifact.capture, request_route(request)->list->table),
                      NULL, error);
}

const struct route op_graphs_routes[] = {
    LIST_ROUTE(ARTIFACT_PATH "/op-graph/functions", list_functions, "operation graphs",
               &op_function_table, "List the functions of an operation graph",
               .item = "OpFunctionDetail"),
    LIST_ROUTE(ARTIFACT_PATH "/op-graph/operations", list_operations, "operation graphs",
               &op_operation_table, "List operations, with their operands and edges",
               .item = "OpOperationDetail"),
    LIST_ROUTE(ARTIFACT_PATH "/op-graph/tensors", list_tensors, "operation graphs",
               &op_tensor_table, "List tensors, with their producers and consumers",
               .item = "OpTensorDetail"),
    LIST_ROUTE(ARTIFACT_PATH "/op-graph/colours", list_stored, "operation graphs", &op_colour_table,
               "List the colours (subgraphs)", .kinds = "op_graph"),
    LIST_ROUTE(ARTIFACT_PATH "/op-graph/signatures", list_stored, "operation graphs",
               &op_signature_table, "List the distinct signatures of operations",
               .kinds = "op_graph"),
    {"GET", ARTIFACT_PATH "/op-graph/view", ACCESS_VIEWER, get_view},
    LIST_ROUTE(ARTIFACT_PATH "/pass-diff/changes", list_pass, "operation graphs", &op_change_table,
               "List the operations that a pass removed or added", .members = "OpPass"),
    LIST_ROUTE(ARTIFACT_PATH "/pass-diff/opcodes", list_pass, "operation graphs",
               &op_opcode_change_table, "List what a pass did to each opcode", .members = "OpPass"),
    {0},
};
