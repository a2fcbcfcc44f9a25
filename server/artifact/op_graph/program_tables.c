/* The tables of a graph dump, and its analysis as one document. */
#include <inttypes.h>
#include <stdio.h>

#include "npuscope/base/map.h"
#include "program.h"

const char *const op_pipe_names[OP_PIPE_COUNT] = {"S",    "V",    "M",   "MTE1",
                                                  "MTE2", "MTE3", "FIX", "UNKNOWN"};

static const struct column function_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct op_function, name, COLUMN_STRING | OR_NULL, "As the compiler names it."),
    COLUMN(struct op_function, funcmagic, COLUMN_INTEGER | OR_NULL,
           "The compiler's number for it."),
    COLUMN(struct op_function, hash, COLUMN_STRING | OR_NULL, "The compiler's hash of it."),
    COLUMN(struct op_function, graphtype, COLUMN_INTEGER | OR_NULL,
           "0 tensor graph, 1 tile graph, 2 root, 3 leaf."),
    COLUMN(struct op_function, ops, COLUMN_INDEX, "Its operations."),
    COLUMN(struct op_function, tensors, COLUMN_INDEX, "Its tensors."),
    COLUMN(struct op_function, rawtensors, COLUMN_INDEX, "The buffers that those lie in."),
    COLUMN(struct op_function, edge_entries, COLUMN_INTEGER, "Its edges, with repeats."),
    COLUMN(struct op_function, edges, COLUMN_INTEGER, "Distinct pairs, without self edges."),
    COLUMN(struct op_function, self_edges, COLUMN_INTEGER, "Where an operation feeds itself."),
    COLUMN(struct op_function, sources, COLUMN_INDEX, "Operations with no predecessor."),
    COLUMN(struct op_function, sinks, COLUMN_INDEX, "Operations with no successor."),
    COLUMN(struct op_function, acyclic, COLUMN_FLAG, "It has no cycle."),
    COLUMN(struct op_function, depth, COLUMN_INTEGER | OR_NULL,
           "The operations on the longest path. Null with a cycle."),
    COLUMN(struct op_function, critical_latency, COLUMN_INTEGER | OR_NULL,
           "The largest sum of latencies on a path. Null with a cycle."),
    COLUMN(struct op_function, multi_producer_tensors, COLUMN_INDEX,
           "Tensors that several operations write."),
    COLUMN(struct op_function, alloc_ops, COLUMN_INDEX, "Operations that only allocate."),
    COLUMN(struct op_function, colour_count, COLUMN_INDEX,
           "Operations with no colour count as one."),
    COLUMN(struct op_function, zero_hash_ops, COLUMN_INDEX, "Operations with no signature."),
    COLUMN(struct op_function, distinct_signatures, COLUMN_INDEX, "How many signatures it has."),
};

static const struct column operation_columns[] = {
    COLUMN(struct op_operation, function, COLUMN_INDEX, "The `id` of its function."),
    COLUMN(struct op_operation, index, COLUMN_INDEX, "Its place in the function."),
    COLUMN(struct op_operation, opmagic, COLUMN_INTEGER,
           "The compiler's number for the operation."),
    COLUMN(struct op_operation, opcode, COLUMN_STRING, "What the operation does."),
    COLUMN_NAMED(struct op_operation, pipe, op_pipe_names, "The pipe that runs it."),
    COLUMN(struct op_operation, colour, COLUMN_INTEGER, "Its subgraph; -1 for none."),
    COLUMN(struct op_operation, latency, COLUMN_INTEGER, "The compiler's estimate, in cycles."),
    COLUMN(struct op_operation, is_alloc, COLUMN_FLAG, "It only allocates."),
    COLUMN(struct op_operation, is_critical, COLUMN_FLAG, "It lies on the critical path."),
    COLUMN(struct op_operation, signature, COLUMN_STRING | OR_NULL,
           "The opcode with the shapes and types of its operands."),
    COLUMN(struct op_operation, label, COLUMN_STRING | OR_NULL,
           "The label that the source gave it."),
    COLUMN(struct op_operation, file, COLUMN_STRING | OR_NULL,
           "The source file that it comes from."),
    COLUMN(struct op_operation, line, COLUMN_INDEX | OR_NULL, "The line in that file."),
    COLUMN(struct op_operation, callee, COLUMN_INDEX | OR_NULL,
           "The id of the function that it calls."),
};

static const struct column tensor_columns[] = {
    COLUMN(struct op_tensor, function, COLUMN_INDEX, "The `id` of its function."),
    COLUMN(struct op_tensor, index, COLUMN_INDEX, "Its place in the function."),
    COLUMN(struct op_tensor, magic, COLUMN_INTEGER | OR_NULL, "The compiler's number for it."),
    COLUMN(struct op_tensor, rawmagic, COLUMN_INTEGER | OR_NULL,
           "That for the buffer that it lies in."),
    COLUMN(struct op_tensor, symbol, COLUMN_STRING | OR_NULL, "Its name in the source."),
    COLUMN(struct op_tensor, shape, COLUMN_STRING | OR_NULL, "As in 16,64."),
    COLUMN(struct op_tensor, datatype, COLUMN_STRING | OR_NULL, "Of its elements."),
    COLUMN(struct op_tensor, memory, COLUMN_STRING | OR_NULL, "The memory that holds it."),
};

static const struct column colour_columns[] = {
    COLUMN(struct op_colour, function, COLUMN_INDEX, "The `id` of its function."),
    COLUMN(struct op_colour, colour, COLUMN_INTEGER,
           "Its number; -1 for the operations with none."),
    COLUMN(struct op_colour, label, COLUMN_STRING | OR_NULL, "The first among its operations."),
    COLUMN(struct op_colour, ops, COLUMN_INDEX, "Its operations."),
    COLUMN(struct op_colour, latency, COLUMN_INTEGER, "The compiler's estimate, in cycles."),
};

static const struct column signature_columns[] = {
    COLUMN(struct op_signature, function, COLUMN_INDEX, "The `id` of its function."),
    COLUMN(struct op_signature, text, COLUMN_STRING,
           "The opcode with the shapes and types of its operands."),
    COLUMN(struct op_signature, hash, COLUMN_STRING, "The compiler's hash of it."),
    COLUMN_NAMED(struct op_signature, pipe, op_pipe_names, "The pipe that runs it."),
    COLUMN(struct op_signature, count, COLUMN_INDEX, "The operations that have it."),
    COLUMN(struct op_signature, latency, COLUMN_INTEGER, "The compiler's estimate, in cycles."),
    COLUMN(struct op_signature, first_index, COLUMN_INDEX, "The `index` of the first of them."),
};

const struct table op_function_table = TABLE("op_function", struct op_function, function_columns,
                                             "OpFunction", "A function of an operation graph.");
const struct table op_operation_table =
    TABLE("op_operation", struct op_operation, operation_columns, "OpOperation",
          "An operation of a function.");
const struct table op_tensor_table =
    TABLE("op_tensor", struct op_tensor, tensor_columns, "OpTensor", "A tensor of a function.");
const struct table op_colour_table = TABLE("op_colour", struct op_colour, colour_columns,
                                           "OpColour", "A subgraph, which runs as one task.");
const struct table op_signature_table =
    TABLE("op_signature", struct op_signature, signature_columns, "OpSignature",
          "The operations of a function that have one signature.");
const struct table recorded_dependency_table = {.name = "op_dependency",
                                                .row_size = sizeof(struct recorded_dependency)};
const struct table op_inputs_table = ADJACENCY_TABLE("op_inputs");
const struct table op_outputs_table = ADJACENCY_TABLE("op_outputs");
const struct table op_producers_table = ADJACENCY_TABLE("op_producers");
const struct table op_consumers_table = ADJACENCY_TABLE("op_consumers");
const struct table op_in_graph_table = ADJACENCY_TABLE("op_in_graph");
const struct table op_out_graph_table = ADJACENCY_TABLE("op_out_graph");
const struct table op_members_table = ADJACENCY_TABLE("op_members");
const struct table op_colour_edges_table = ADJACENCY_TABLE("op_colour_edges");

struct op_graph op_graph_of(const struct store *store)
{
    size_t count;
    struct op_graph graph = {
        .store = store,
        .inputs = adjacency_of(store, &op_inputs_table),
        .outputs = adjacency_of(store, &op_outputs_table),
        .producers = adjacency_of(store, &op_producers_table),
        .consumers = adjacency_of(store, &op_consumers_table),
        .in_graph = adjacency_of(store, &op_in_graph_table),
        .out_graph = adjacency_of(store, &op_out_graph_table),
        .members = adjacency_of(store, &op_members_table),
        .colour_edges = adjacency_of(store, &op_colour_edges_table),
    };
    graph.functions = store_rows(store, &op_function_table, &graph.function_count);
    graph.operations = store_rows(store, &op_operation_table, &count);
    graph.tensors = store_rows(store, &op_tensor_table, &count);
    graph.colours = store_rows(store, &op_colour_table, &count);
    graph.signatures = store_rows(store, &op_signature_table, &count);
    return graph;
}

static void write_by_pipe(const struct op_pipe_totals *totals, const int64_t *values,
                          struct json_writer *json, const char *key)
{
    json_open_object(json, key);
    for (size_t pipe = 0; pipe < OP_PIPE_COUNT; pipe++) {
        if (totals->ops[pipe] > 0) {
            json_write_integer(json, op_pipe_names[pipe], values[pipe]);
        }
    }
    json_close_object(json);
}

void op_pipe_totals_write(const struct op_pipe_totals *totals, struct json_writer *json)
{
    write_by_pipe(totals, totals->ops, json, "pipes");
    write_by_pipe(totals, totals->latency, json, "pipe_latency");
}

void write_string_counts(const struct table_view *view, const char *column, size_t first,
                         size_t count, struct json_writer *json, const char *key)
{
    const struct column *named = table_find_column(view->table, text_of(column));
    struct map places = {0};
    ARRAY(struct arc) counts = {0}; /* From a string id to how often it was seen. */
    for (size_t row = first; row < first + count; row++) {
        uint32_t id = *(const uint32_t *)((const char *)table_row(view, row) + named->offset);
        uint32_t place = map_get_or_put(&places, id, (uint32_t)counts.count);
        if (place >= counts.count) {
            array_add(&counts, (struct arc){id, 0});
        }
        counts.items[place].to++;
    }
    json_open_object(json, key);
    for (size_t i = 0; i < counts.count; i++) {
        if (counts.items[i].from) {
            json_write_index(json, store_string(view->store, counts.items[i].from),
                             counts.items[i].to);
        }
    }
    json_close_object(json);
    array_free(&counts);
    map_free(&places);
}

static void write_colours(const struct op_graph *graph, const struct op_function *function,
                          struct json_writer *json)
{
    size_t end = function->first_colour + function->colour_count;
    json_open_object(json, "colours");
    for (size_t row = function->first_colour; row < end; row++) {
        char key[24];
        snprintf(key, sizeof key, "%" PRId64, graph->colours[row].colour);
        json_open_array(json, key);
        ADJACENCY_EACH(member, graph->members, row) {
            json_write_integer(json, NULL, graph->operations[*member].opmagic);
        }
        json_close_array(json);
    }
    json_close_object(json);
    json_open_array(json, "colour_edges");
    for (size_t row = function->first_colour; row < end; row++) {
        ADJACENCY_EACH(to, graph->colour_edges, row) {
            json_open_array(json, NULL);
            json_write_integer(json, NULL, graph->colours[row].colour);
            json_write_integer(json, NULL, graph->colours[*to].colour);
            json_close_array(json);
        }
    }
    json_close_array(json);
}

static void write_signatures(const struct op_graph *graph, const struct op_function *function,
                             struct json_writer *json)
{
    json_open_array(json, "signatures");
    for (size_t i = 0; i < function->distinct_signatures; i++) {
        const struct op_signature *signature = &graph->signatures[function->first_signature + i];
        json_open_object(json, NULL);
        json_write_text(json, "text", store_text(graph->store, signature->text));
        json_write_text(json, "hash", store_text(graph->store, signature->hash));
        json_write_index(json, "count", signature->count);
        json_close_object(json);
    }
    json_close_array(json);
}

void op_graph_write(const struct store *store, struct json_writer *json)
{
    struct op_graph graph = op_graph_of(store);
    struct table_view functions = store_view(store, &op_function_table, NULL);
    struct table_view operations = store_view(store, &op_operation_table, NULL);
    json_open_array(json, "functions");
    for (size_t i = 0; i < graph.function_count; i++) {
        const struct op_function *function = &graph.functions[i];
        json_open_object(json, NULL);
        table_write_members(&functions, i, json);
        write_string_counts(&operations, "opcode", function->first_op, function->ops, json,
                            "opcodes");
        op_pipe_totals_write(&function->pipes, json);
        write_colours(&graph, function, json);
        write_signatures(&graph, function, json);
        json_open_array(json, "in_graph");
        for (size_t op = 0; op < function->ops; op++) {
            adjacency_write(graph.in_graph, function->first_op + op, function->first_op, json,
                            NULL);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}
